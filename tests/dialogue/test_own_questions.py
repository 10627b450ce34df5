"""Questions that the owner wrote or placed, as a visitor meets them."""

import pytest

from conversations.catalog.models import Attribute, Facet, OwnQuestion
from conversations.dialogue import own_answers
from conversations.serving.served import served_model
from tests.shop import PRODUCTS, begin


@pytest.fixture
def ask(catalog):
    def add(placement="first", **fields):
        question = OwnQuestion.objects.create(catalog=catalog, text="Where to?", placement=placement, **fields)
        question.answers.create(label="The hills", attributes=[["kind", "boots"], ["feature", "rugged"]])
        question.answers.create(label="A festival", attributes=[["kind", "Tent"]], picture="https://shop.example/a.png")
        question.answers.create(label="The cellar", attributes=[["kind", "Lamp"], ["kind", "Gone"]])
        catalog.change()
        return question

    catalog.change(question_style="auto")
    return add


def texts(api, conversation):
    """Of the questions that someone who is never sure is asked."""
    while conversation["turn"]["kind"] != "list":
        conversation = api.answer(conversation, answer="unsure")
    return [turn["text"] for turn in conversation["answers"]]


def test_an_answer_means_what_the_owner_said_even_after_it_is_deleted(api, ask, catalog):
    question = ask(help="Think of your next trip.")
    conversation = api.start()
    turn = conversation["turn"]
    assert (turn["text"], turn["help"], turn["single"]) == ("Where to?", "Think of your next trip.", True)
    assert [option["picture"] for option in turn["attributes"]] == ["", "https://shop.example/a.png", ""]

    conversation = api.answer(conversation, chosen=[turn["attributes"][0]["id"]])
    question.delete()
    catalog.change()

    for item in api.ids(conversation):
        assert (PRODUCTS[item]["kind"], "rugged" in PRODUCTS[item]["feature"]) == (["Boots"], True)
    assert texts(api, conversation).count("Where to?") == 1


def test_several_answers_of_one_facet_mean_either(api, ask):
    ask(single=False)
    conversation = api.start()

    conversation = api.answer(conversation, chosen=[option["id"] for option in conversation["turn"]["attributes"][1:]])

    fitting = [result for result in api.results(conversation, 100) if not result["misses"]]
    assert sorted(PRODUCTS[result["id"]]["kind"][0] for result in fitting) == ["Lamp"] * 48 + ["Tent"] * 48


def test_always_means_before_the_list_and_useful_means_unless_it_is_settled(api, ask):
    question, tent = ask("always"), api.attribute("Tent")
    assert texts(api, api.start(questions=2, wanted=[tent]))[1:] == ["Where to?"]

    question.delete()
    ask("")

    assert texts(api, api.start())[0] == "Where to?"
    assert "Where to?" not in texts(api, api.start(wanted=[tent]))


def test_a_facet_can_be_asked_first_with_help_and_pictures(api, ask, catalog, client):
    Facet.objects.filter(name="brand").update(placement="first", help="All are <good>.")
    Attribute.objects.filter(value="Acme").update(picture="https://shop.example/acme.png")
    catalog.change()

    page = client.get(begin(client)).text

    assert all(
        part in page for part in ("Which brands", "All are &lt;good&gt;.", 'src="https://shop.example/acme.png"')
    )
    assert api.start(question_style="yes_no")["turn"]["attributes"][0]["facet"] == "brand"


def test_a_client_that_answers_only_yes_or_no_is_not_asked_them(api, ask):
    ask()

    assert "Where to?" not in texts(api, api.start(question_style="yes_no"))


def test_an_open_question_that_is_deleted_gives_way(api, ask, catalog):
    question, conversation = ask(), api.start()
    question.delete()
    catalog.change()

    assert api.read(conversation)["turn"]["text"] != "Where to?"


def test_each_answer_knows_how_many_items_it_fits(ask, catalog):
    answers, served = ask().answers.all(), served_model(catalog)

    assert [own_answers.fitting(own_answers.meaning(one, served), served).sum() for one in answers] == [24, 48, 48]
