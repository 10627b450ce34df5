import pytest

from conversations.catalog.models import Catalog, Facet
from conversations.catalog.nouns import default_noun
from conversations.catalog.presenting import labels_of
from conversations.catalog.released_wording import own_wording
from conversations.catalog.wording import question_about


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
