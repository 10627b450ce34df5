"""A few conversations written down turn by turn, and the numbers that follow from them, worked out by hand."""

import csv
import io
import re
from datetime import timedelta

import pytest
from django.utils import timezone

from conversations.catalog.models import Attribute, Item
from conversations.dashboard.views import listing
from conversations.dialogue import events
from conversations.dialogue.models import Conversation, StoredEvent
from tests.shop import train

SHOP = "/dashboard/catalogs/shop"
NOW = timezone.now()
DAYS = [str(timezone.localdate(NOW - timedelta(days))) for days in (3, 2, 1, 0)]


@pytest.fixture
def known(catalog):
    """Each turn is (attribute or items, reply, entropy, candidates). The last is open."""
    train("shop")
    attributes = dict(Attribute.objects.values_list("value", "pk"))
    items = dict(Item.objects.values_list("external_id", "pk"))

    def hold(days_ago, turns, found=None, **fields):
        when, listed = NOW - timedelta(days_ago), isinstance(turns[-1][0], list)
        fields = {"origin": "real", "strategy": "rfcr-plus", "version": catalog.versions.last()} | fields
        fields |= {
            "found_id": items.get(found),
            "found_after": found and len(turns),
            "turns_taken": len(turns) - 1 + listed,
        }
        conversation = Conversation.objects.create(
            catalog=catalog, settings={}, seed=0, started_at=when, updated_at=when, listed=listed, **fields
        )
        happened = []
        for number, (about, reply, entropy, candidates) in enumerate(turns, 1):
            belief = events.Belief([], [], entropy, candidates, candidates, [])
            if isinstance(about, list):
                entries = [events.Entry(items[item], item, 0, True, []) for item in about]
                happened.append(events.Listed(number, entries, belief, served=""))
            else:
                option = events.Option(attributes[about], "", about, about)
                happened.append(events.Asked(number, "yes_no", "gqs", about, [option], belief, [], "", served=""))
            if reply:
                happened.append(events.Answered(number, {"yes": [option.id], "no": []}.get(reply)))
        StoredEvent.objects.bulk_create(
            StoredEvent(conversation=conversation, number=number, content=events.to_json(event))
            for number, event in enumerate(happened, 1)
        )
        return str(conversation.pk)

    return [
        hold(3, [("Tent", "yes", 7, 192), ("light", "no", 5, 48), (["p0", "p2"], None, 4, 24)], found="p0"),
        hold(3, [("Tent", "no", 7, 192), ("light", None, 6.5, 144)]),
        hold(1, [("Tent", "yes", 7, 192), ("Lamp", "yes", 5, 48), (["p0", "p150"], None, 6, 0)], strategy="rfcr"),
        hold(1, [("Tent", "unsure", 7, 192), (["p0"], None, 7, 192)], found="p0", version=catalog.versions.first()),
        hold(0, [("Tent", None, 7, 192)]),
        hold(1, [("Acme", "yes", 7, 192), (["p9"], None, 5, 64)], found="p9", origin="simulated"),
    ]


def exported(client, address, name, **filters):
    response = client.get(f"{SHOP}/{address}", filters | {"csv": name})
    return list(csv.reader(io.StringIO(response.content.decode("utf-8-sig"))))[1:]


def series(figure):
    return {trace["name"]: dict(zip(trace["x"], trace["y"], strict=True)) for trace in figure.spec["data"]}


@pytest.mark.usefixtures("known")
def test_overview(analyst):
    page = analyst.get(f"{SHOP}/").context

    assert [page[name] for name in ("started", "completion", "success", "turns")] == [5, 3 / 5, 2 / 5, 2.5]
    assert series(page["over_time"]) == {
        "Started": dict(zip(DAYS, [2, 0, 2, 1], strict=True)),
        "Reached a list": dict(zip(DAYS, [1, 0, 2, 0], strict=True)),
        "Succeeded": dict(zip(DAYS, [1, 0, 1, 0], strict=True)),
    }
    turns, leaving = (series(figure)["Conversations"] for figure in page["figures"])
    assert (turns, leaving) == ({2: 1, 3: 1}, {"1": 0, "2": 1, "List": 1})
    assert exported(analyst, "", "recommended") == [
        ["Acme Tent p0", "3", "0.6"],
        ["Acme Tent p2", "1", "0.2"],
        ["Acme Lamp p150", "1", "0.2"],
    ]
    assert exported(analyst, "", "chosen") == [["Acme Tent p0", "2", "0.4"]]
    assert exported(analyst, "", "turns") == [["Conversations", "2", "1"], ["Conversations", "3", "1"]]


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"origin": "simulated"}, [5]),
        ({"origin": "trial"}, []),
        ({"strategy": "rfcr"}, [2]),
        ({"version": "2"}, [3]),
        ({"start": DAYS[1], "end": DAYS[2]}, [2, 3]),
        ({"start": DAYS[3], "end": DAYS[0]}, []),
    ],
)
def test_filters(known, analyst, filters, expected):
    assert analyst.get(f"{SHOP}/", filters).context["started"] == len(expected)
    assert {row[-1] for row in exported(analyst, "conversations/", "conversations", **filters)} == {
        known[at] for at in expected
    }


@pytest.mark.usefixtures("known")
def test_questions_and_unmet_demand(analyst):
    rows = {name: list(map(float, numbers)) for name, *numbers in exported(analyst, "questions/", "questions")}

    assert rows == {
        "kind: Tent": [5, 2 / 4, 1 / 4, 1 / 4, (2 + 0.5 + 2 + 0) / 4, 0],
        "feature: light": [2, 0, 1, 0, 1, 1 / 2],
        "kind: Lamp": [1, 1, 0, 0, -1, 0],
    }
    assert exported(analyst, "questions/", "unmet") == [["Lamp, Tent", "1"]]
    assert exported(analyst, "questions/", "questions", sort="Left at it")[0][0] == "feature: light"


def test_rows_lead_to_their_conversations(known, analyst):
    def behind(cell):
        return {known.index(row[-1].value) for row in analyst.get(cell.link).context["table"].rows}

    page = analyst.get(f"{SHOP}/questions/").context
    light = page["table"].rows[1]

    assert (behind(light[0]), behind(light[-1]), behind(page["unmet"].rows[0][0])) == ({0, 1}, {1}, {2})
    assert behind(analyst.get(f"{SHOP}/").context["tables"][1].rows[0][0]) == {0, 3}


def test_search_outcomes_and_paging(known, analyst, monkeypatch):
    def found(**query):
        return {known.index(row[-1]) for row in exported(analyst, "conversations/", "conversations", **query)}

    assert [found(q=text) for text in (known[1][:8], "LIGHT", "p150", "nothing")] == [{1}, {0, 1}, {2}, set()]
    assert [found(outcome=name) for name in listing.OUTCOMES] == [{0, 3}, {4}, {2}, {1}]

    monkeypatch.setattr(listing, "PAGE_SIZE", 2)
    seen, after = [], ""
    while after is not None:
        page = analyst.get(f"{SHOP}/conversations/", {"after": after}).context
        seen, after = seen + [row[-1].value for row in page["table"].rows], page["last"]
    assert sorted(seen) == sorted(known[:5])


def test_counts_follow_a_conversation_as_it_changes(api, analyst, monkeypatch):
    def first_question():
        return exported(analyst, "questions/", "questions")[0][1:]

    conversation = api.start(questions=1)
    assert first_question() == ["1", "", "", "", "", "0.0"]
    with monkeypatch.context() as later:
        later.setattr(timezone, "now", lambda: NOW + timedelta(hours=2))
        assert first_question()[-1] == "1.0"

    api.answer(conversation, answer="yes")
    *counts, gained, _ = first_question()
    assert counts == ["1", "1.0", "0.0", "0.0"]
    api("PUT", f"conversations/{conversation['id']}/answers/1/", {"answer": "unsure"})
    assert first_question() == ["1", "0.0", "0.0", "1.0", gained, "0.0"]


def test_one_conversation(api, analyst):
    conversation = api.start(wanted=[api.attribute("tent")], user="u0", strategy="rfcr")
    conversation = api.look_for("p7", conversation)
    address = f"/dashboard/conversations/{conversation['id']}/"

    response = analyst.get(address, {"turn": 2})

    page = response.context
    assert max(series(page["candidates"])["items"].values()) == 40
    assert [tag["text"] for tag in page["paths"].spec["layout"]["annotations"] if "Tent ·" in tag["text"]] == [
        "✓ Tent · 8"
    ]
    assert [ranks[max(ranks)] for ranks in series(page["ranks"]).values()] == list(range(1, 11))
    assert [cell.text for cell in page["contenders"].rows[0]][1] == "Asked"
    assert page["rankings"].header == ["Rank", "Local", "Global", "Fused"]
    assert not re.search(r"\bu0\b", response.text)


def test_a_spreadsheet_never_runs_a_title(api, analyst):
    api("POST", "catalogs/shop/items/", {"items": [{"id": "p0", "title": "=HYPERLINK(1)"}]})
    api.act(api.start(), "feedback", item="p0", reaction="followed")

    assert exported(analyst, "", "chosen")[0][0] == "'=HYPERLINK(1)"


def test_empty_pages_say_what_to_do(catalog, analyst):
    advice = {
        "": "hold one yourself",
        "questions/": "hold one yourself",
        "conversations/": "try the catalogue",
        "experiments/": "An admin can start",
    }

    assert all(words in analyst.get(f"{SHOP}/{page}").text for page, words in advice.items())


def test_a_disliked_item_was_still_recommended_and_a_rated_one_is_no_unmet_demand(api, analyst):
    wanted = [api.attribute(value) for value in ("tent", "acme", "light", "rugged", "compact", "waterproof")]
    conversation = api.act(api.start(wanted=wanted, favourites=["p15"]), "list")
    api.act(conversation, "feedback", item=api.ids(conversation)[0], reaction="dislike")

    assert len(exported(analyst, "", "recommended")) == 11
    assert exported(analyst, "questions/", "unmet") == []
