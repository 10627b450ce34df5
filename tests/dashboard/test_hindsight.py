"""The dashboard tells each turn as it was, whatever happened afterwards."""

import random

import pytest

from conversations.catalog import editing
from conversations.catalog.models import Attribute, Item
from conversations.dialogue.recent import forget_conversations
from conversations.serving.served import forget_served_models
from tests.shop import BRANDS, KINDS, PRODUCTS, train

pytestmark = pytest.mark.usefixtures("catalog")


def page_of(analyst, conversation, **query):
    return analyst.get(f"/dashboard/conversations/{conversation['id']}/", query).context


def explained(analyst, conversation, item, **query):
    context = analyst.get(f"/dashboard/conversations/{conversation['id']}/why-not/", {"item": item} | query).context
    return context["explanations"][0]


def said(analyst, conversation):
    return [line.text for line in page_of(analyst, conversation)["lines"] if not line.stage]


def put_item(api, item, **fields):
    api("POST", "catalogs/shop/items/", {"items": [{"id": item} | fields]})


def test_a_later_choice_does_not_change_why_an_item_was_not_listed(api, analyst):
    conversation = api.look_for("p53", api.start(user="ann", questions=2))
    *listed, eleventh = api.ids(conversation, 11)

    api.act(conversation, "feedback", item=listed[0], reaction="chosen")

    assert [explained(analyst, conversation, item).rank for item in (listed[0], eleventh)] == [1, 11]
    assert explained(analyst, conversation, listed[0]).since_then == ["The person reacted to it."]


def test_later_changes_to_an_item_are_named_as_later(api, analyst, catalog):
    conversation = api.look_for("p53", api.start(user="ann", questions=2))
    rated, hidden, edited = api.ids(conversation, 13)[10:]

    api("POST", "catalogs/shop/ratings/", {"ratings": [{"user": "ann", "item": rated, "rating": 5}]})
    editing.withhold(catalog, Item.objects.get(external_id=hidden), True)
    put_item(api, edited, attributes={"kind": ["Sledge"]})
    put_item(api, "new", title="New")

    found = [explained(analyst, conversation, item) for item in (rated, hidden, edited, "new")]
    assert [(one.rank, one.barred, one.misses, one.since_then) for one in found] == [
        (11, "", [], ["The person rated it elsewhere."]),
        (12, "", [], ["It was hidden."]),
        (13, "", [], ["Its attributes or numbers were changed."]),
        (None, "It was not in the catalogue yet.", [], ["It was added to the catalogue."]),
    ]


def test_the_transcript_has_all_that_was_seen_and_said(api, analyst):
    conversation = api.answer(api.start(user="ann"), answer="yes")
    question, skipped = conversation["answers"][0]["text"], conversation["turn"]["text"]
    api.act(conversation, "list")
    first_list = [result["title"] for result in api.results(conversation)]
    conversation = api("PUT", f"conversations/{conversation['id']}/answers/1/", {"answer": "no"})
    chosen, followed = api.results(conversation)[:2]
    api.act(conversation, "feedback", item=followed["id"], reaction="followed")
    api.act(conversation, "feedback", item=chosen["id"], reaction="chosen")
    api.answer(conversation, answer="none")
    api("DELETE", f"catalogs/shop/items/{followed['id']}/", status=204)

    assert said(analyst, conversation) == [
        "Yes",
        "Show me now",
        f"Changed the answer to “{question}”: No",
        f"Opened the link of {followed['title']}",
        f"Chose {chosen['title']}",
        "Keep looking",
    ]
    put = [line for line in page_of(analyst, conversation)["lines"] if line.stage]
    assert (put[1].text, put[2].details) == (skipped, first_list)


def test_a_strategy_without_chances_shows_ranks_and_never_loses_bits(api, analyst):
    page = page_of(analyst, api.look_for("p53", api.start(user="u1", strategy="rfcr")))

    assert [trace["y"][-1] for trace in page["leading"].spec["data"]] == [1, 2, 3, 4, 5, 6]
    [bits] = (trace["y"] for trace in page["entropy"].spec["data"])
    assert bits == sorted(bits, reverse=True)


class Meddler:
    """Does random things to a conversation and to its catalogue, and notes what the visitor is shown."""

    def __init__(self, api, catalog, seed):
        self.api, self.catalog, self.random = api, catalog, random.Random(seed)
        strategy = "rfcr" if seed % 3 == 2 else "rfcr-plus"
        style = "choice" if seed % 3 == 1 else "yes_no"
        self.conversation = api.start(user="u1", strategy=strategy, question_style=style, questions=2)
        self.shown = []

    def look(self):
        self.conversation = self.api.read(self.conversation)
        turn = self.conversation["turn"]
        results = self.api.results(self.conversation) if turn["kind"] == "list" else []
        self.listed = [result["id"] for result in results]
        return turn["number"], turn["text"], [result["title"] for result in results]

    def meddle(self):
        acts = [self.answer] * 4 + [self.react] * 3 + [self.edit] * 2
        self.random.choice([*acts, self.change, self.skip, self.wish, self.rate, self.retire, self.restart])()

    def reply_to(self, turn):
        options = [option["id"] for option in turn["attributes"]]
        if not options:
            return {"answer": "none"}
        return self.random.choice([{"answer": "unsure"}, {"chosen": []}, {"chosen": [self.random.choice(options)]}])

    def some_item(self):
        return self.random.choice(self.listed or list(PRODUCTS)[:10])

    def answer(self):
        self.api.answer(self.conversation, **self.reply_to(self.conversation["turn"]))

    def change(self):
        if turn := self.random.choice(self.conversation["answers"] or [None]):
            path = f"conversations/{self.conversation['id']}/answers/{turn['number']}/"
            self.api("PUT", path, self.reply_to(turn))

    def skip(self):
        self.api.act(self.conversation, "list")

    def wish(self):
        if wishes := self.conversation["wishes"]:
            self.api("DELETE", f"conversations/{self.conversation['id']}/wishes/{wishes[0]['id']}/")
        elif asked := list(Attribute.objects.filter(asked=True).order_by("pk")):
            field = self.random.choice(["wanted", "unwanted"])
            self.api.act(self.conversation, "wishes", **{field: [self.random.choice(asked).pk]})

    def react(self):
        reaction = self.random.choice(["like", "dislike", "seen", "chosen", "followed", None, None])
        if self.listed:
            self.api.act(self.conversation, "feedback", item=self.random.choice(self.listed[:3]), reaction=reaction)

    def rate(self):
        rating = {"user": "u1", "item": self.some_item(), "rating": self.random.choice([1, 5])}
        self.api("POST", "catalogs/shop/ratings/", {"ratings": [rating]})

    def edit(self):
        attributes = {"kind": [self.random.choice(KINDS)], "brand": [self.random.choice(BRANDS)]}
        change = self.random.choice([{"hidden": True}, {"attributes": attributes}, {}])
        item = self.random.choice([self.some_item(), f"new{self.random.random()}"])
        put_item(self.api, item, title=f"Renamed {self.random.random()}", **change)

    def retire(self):
        for option in self.conversation["turn"]["attributes"][:1]:
            editing.allow_asking(self.catalog, Attribute.objects.get(pk=option["id"]), False)

    def restart(self):
        forget_conversations()
        forget_served_models()


def account_of(analyst, conversation, number):
    """All that the dashboard says of one turn."""
    page = page_of(analyst, conversation, turn=number)
    place = [turn.number for turn in page["turns"]].index(number)
    figures = [trace["y"][place] for name in ("leading", "entropy", "candidates") for trace in page[name].spec["data"]]
    why = (explained(analyst, conversation, item, turn=number) for item in ("p3", "p53"))
    return {
        "figures": figures,
        "names": [trace["name"] for trace in page["leading"].spec["data"]],
        "paths": page["paths"].spec["data"],
        "contenders": page["contenders"] and page["contenders"].rows,
        "why": [(one.rank, one.first_rank, one.out_of, one.barred, one.matches, one.misses) for one in why],
    }


@pytest.mark.parametrize("seed", range(6))
def test_what_the_dashboard_says_of_a_turn_never_changes_and_is_what_was_shown(api, analyst, catalog, seed):
    meddler, accounts, lines = Meddler(api, catalog, seed), {}, []
    for _ in range(18):
        number, text, titles = meddler.look()
        page = page_of(analyst, meddler.conversation)
        [put] = (line for line in page["lines"] if line.stage and line.turn == number)
        assert (put.text, [entry.title for entry in page["at"].entries]) == (text, titles)
        if number not in accounts:
            accounts[number] = account_of(analyst, meddler.conversation, number)
        assert page["lines"][: len(lines)] == lines
        lines = page["lines"]
        meddler.meddle()
    if seed == 0:
        train("shop")
    meddler.restart()

    assert len(accounts) > 3
    assert {number: account_of(analyst, meddler.conversation, number) for number in accounts} == accounts
