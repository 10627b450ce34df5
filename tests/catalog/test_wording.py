import pytest

from conversations.catalog.models import Catalog, Facet
from conversations.catalog.nouns import default_noun
from conversations.catalog.presenting import facets_of, labels_of
from conversations.catalog.released_wording import own_wording
from conversations.catalog.wording import limit_wording, question_about
from engine.numbers import Ask, Bounds


@pytest.mark.parametrize(
    ("facet", "value", "question"),
    [
        ("price", "7.5 to 1,500", "Are you looking to spend £7.50 to £1,500?"),
        ("speeds", "21", "Would 21 speeds suit you?"),
        ("speeds", "1 Speed", "Would 1 Speed suit you?"),
        ("logo", "No", "Would you like it without logo?"),
        ("organic", "organic", "Does “organic” sound like what you want?"),
    ],
)
def test_default_questions_read_naturally(facet, value, question):
    assert question_about(facet, "", value, "£") == question


@pytest.mark.parametrize(
    ("column", "noun"),
    [
        ("OpSys", "operating system"),
        ("FrameMaterial", "frame material"),
        ("BrandName", "brand"),
        ("num_doors", "doors"),
        ("Difficulty Average", "difficulty"),
        ("750ml_EUR", "price per 750 ml"),
        ("Deposit in GBP", "deposit"),
        ("grape_2", "grape"),
        ("CO2", "co2"),
        ("Weight (kg)", "weight"),
        ("name", "name"),
    ],
)
def test_a_column_is_called_what_a_person_would_call_it(column, noun):
    assert default_noun(column) == noun


def test_questions_follow_what_the_owner_calls_a_facet(load, admin):
    load(items="id,title,FrameFinish\n1,A,Matt\n2,B,Gloss\n")

    def wording():
        label = next(label for label in labels_of(Catalog.named("shop")).values() if label.value == "Matt")
        return label.facet, label.prompt, label.question

    assert wording() == (
        "framefinish",
        "Which frame finish would you like?",
        "Would you like Matt as the frame finish?",
    )
    admin.post(f"/admin/catalogs/shop/questions/{Facet.objects.get().pk}/", {"label": "paint", "kind": "fact"})
    load(items="id,title,FrameFinish\n3,C,Raw\n")
    assert wording() == ("framefinish", "Which paint would you like?", "Would you like Matt as the paint?")


def test_only_wording_that_an_admin_wrote_is_kept_from_the_first_release():
    assert own_wording("top_speed", "What would you like for top speed?") == ""
    assert own_wording("genres", "Are you in the mood for {value}?") == ""
    assert own_wording("cuisine", "Are you in the mood for {value}?") == "Are you in the mood for {value}?"


@pytest.mark.parametrize(
    ("noun", "ask", "unit", "prompt"),
    [
        ("min age", Ask.AT_MOST, "", "What age should it suit?"),
        ("recommended age", Ask.AT_MOST, "years", "What age should it suit?"),
        ("age", Ask.AT_MOST, "years", "Do you have a limit on the age?"),
        ("price per 100 g", Ask.BUDGET, "currency", "What is your budget per 100 g?"),
        ("protein", Ask.AT_LEAST, "", "How much protein do you need?"),
        ("doors", Ask.AT_LEAST, "", "How many doors do you need?"),
        ("brightness", Ask.AT_LEAST, "", "What brightness do you need?"),
    ],
)
def test_a_limit_is_asked_as_a_person_would(noun, ask, unit, prompt):
    assert limit_wording(noun, ask, unit).prompt == prompt


def test_numbers_are_put_in_words_that_stand_alone(load):
    rows = (f"{n},T{n},{3 + n % 12},{4 + n / 4},{100 + n},{2 + n % 3},{n * 7},Kind {n % 2}" for n in range(30))
    load("--currency", "$", items="\n".join(["id,title,Min Age,100g_USD,Wheelbase,Doors,Sodium,Domains", *rows]))
    catalog = Catalog.named("shop")
    facets = {facet.noun(): facet for facet in facets_of(catalog).values()}
    prompts = {label.noun: label.prompt for label in labels_of(catalog).values()}
    age, price, limit = facets["min age"], facets["price per 100 g"], Bounds.of(None, 7)

    assert (age.bounds_in_words(limit), age.limit_in_words(limit)) == ("7 and up", "for ages 7 and up")
    assert age.limit_in_words(Bounds.of(12, None)) == "min age: 12 or more"
    assert price.bounds_in_words(limit) == price.limit_in_words(limit) == "up to $7 per 100 g"
    assert price.named(price.number_in_words(5.25)) == "$5.25 per 100 g"
    assert facets["sodium"].limit == "at_most"
    assert [prompts[noun] for noun in ("wheelbase", "doors", "domains")] == [
        "What should the wheelbase be?",
        "How many doors?",
        "What are you looking for?",
    ]
