"""What people chose after a request teaches the next model version, within bounds."""

import pytest
from django.test import Client

from conversations.catalog.models import Attribute, Catalog, Facet, Item
from conversations.dialogue import events, people, starting
from conversations.dialogue.requests import Request
from conversations.dialogue.wishes import AlternativesWish
from conversations.operations import forgetting
from conversations.training import data, files
from conversations.training.learned import Learned
from conversations.training.ratings import FEWEST_SOURCES
from tests.dialogue.test_typing import MENU
from tests.shop import begin, listed_items, train


@pytest.fixture
def menu(load):
    load("--publish", items=MENU.partition("Roast Duck")[0])  # few enough for one list
    Facet.objects.filter(name="course").update(kind="opinion")
    Catalog.named("shop").change(strategies=["rfcr-plus"])
    return train("shop")


def item(title):
    return Item.objects.get(external_id=title).pk


def ask(menu, text, **who):
    return starting.start(menu, questions=0, request=Request(text), **who)


def find(menu, text, title, **who):
    ask(menu, text, **who).react(item(title), "chosen")


def heard(menu):
    """The requests and the answers, by name."""
    source = data.read(menu)
    ids, heard = source.id_index, source.hearing.agreed().heard(source.id_index)
    titles = [Item.objects.get(pk=pk).external_id for pk in ids.item_ids]
    values = [Attribute.objects.get(pk=pk).value for pk in ids.attribute_ids]
    requests = [
        (text, [titles[row] for row in items], [values[row] for row in attributes], titles[found])
        for text, items, attributes, found in heard.requests
    ]
    answers = zip(heard.items, heard.attributes, heard.yeses, strict=True)
    return requests, {(titles[row], values[column], yes) for row, column, yes in answers}


def test_a_lesson_has_the_request_that_still_stood_at_the_find(menu):
    find(menu, "smoky", "Bean Chilli", person="bob")
    dialogue = ask(menu, "a dessert like Lemon Tart", person="ann")
    for text in ("roasted", "chocolate"):
        dialogue.wish(Request(text))
    [roasted] = (wish for wish in dialogue.transcript.standing_wishes if "roasted" in wish.label)
    dialogue.unwish(roasted.id)
    dialogue.react(item("Chocolate Mousse"), "chosen")
    dialogue.wish(Request("warming"))
    ask(menu, "basil", person="cy")

    assert heard(menu)[0] == [
        ("smoky", [], [], "Bean Chilli"),
        ("chocolate", ["Lemon Tart"], ["dessert"], "Chocolate Mousse"),
    ]


@pytest.mark.parametrize(("sources", "count"), [(1, 0), (FEWEST_SOURCES - 1, 0), (FEWEST_SOURCES, FEWEST_SOURCES)])
def test_visitors_requests_count_once_enough_sources_agree(menu, sources, count):
    for number in range(6):
        find(menu, "warming", "Fish Pie", source=f"address {number % sources}")

    assert heard(menu)[0] == [("warming", [], [], "Fish Pie")] * count


def test_one_source_cannot_add_words_to_what_others_agree_on(menu):
    for number in range(FEWEST_SOURCES):
        find(menu, "warming", "Fish Pie", source=f"address {number}")
    find(menu, "warming chocolate", "Fish Pie", source="another")

    assert {text for text, *_ in heard(menu)[0]} == {"warming"}


def test_typed_refusals_and_alternatives_teach_labels(menu):
    find(menu, "no starter", "Beef Stew", person="ann")
    either = [Attribute.objects.get(value=value).pk for value in ("starter", "dessert")]
    for title in ("Onion Soup", "Fish Pie"):
        dialogue = ask(menu, "", person="bob")
        dialogue.transcript.add(events.Wished([AlternativesWish(id=1, label="small", attributes=either)]))
        dialogue.react(item(title), "chosen")

    assert heard(menu)[1] == {
        ("Beef Stew", "starter", False),
        ("Onion Soup", "starter", True),
        ("Fish Pie", "starter", True),
        ("Fish Pie", "dessert", True),
    }


def test_erasing_someone_whose_request_a_model_learned_is_noticed(menu):
    dialogue = ask(menu, "warming", person="ann")
    dialogue.react(item("Fish Pie"), "chosen")
    version = train("shop").versions.get(active=True)
    assert files.load(version, Learned).profile_ids.tolist() == [dialogue.conversation.profile_id]

    people.erase("ann", menu)
    forgetting.forget_erased(menu)

    assert menu.versions.get(active=True).erasure_seen_at
    assert heard(menu)[0] == []


@pytest.mark.parametrize("sources", [1, 12])
def test_what_many_chose_after_a_request_rises_for_the_next_person(menu, sources):
    """Both dishes are chosen equally often, so only the requests can tell them apart."""
    choices = {"like Lemon Tart": "Fish Pie", "like Tomato Soup": "Bean Chilli"}

    def lists():
        return {text: listed_items(visitor, begin(visitor, text=text)) for text in choices for visitor in [Client()]}

    before = lists()
    for number in range(12):
        for text, title in choices.items():
            visitor = Client(REMOTE_ADDR=f"203.0.113.{number % sources}")
            url = begin(visitor, text=text)
            assert item(title) in listed_items(visitor, url)
            visitor.post(f"{url}react/", {"item": item(title), "reaction": "chosen"})
    train("shop")
    after = lists()

    if sources == 1:
        assert after == before
    else:
        for text, title in choices.items():
            [other] = set(choices.values()) - {title}
            assert after[text].index(item(title)) < min(after[text].index(item(other)), before[text].index(item(title)))
