import pytest

from conversations.catalog.models import Rating
from conversations.dialogue import dialogue as dialogue_module
from conversations.dialogue.dialogue import Dialogue
from conversations.dialogue.recent import forget_conversations
from conversations.serving.served import forget_served_models
from tests.shop import PRODUCTS, contents, transcript_of


@pytest.mark.parametrize("style", ["yes_no", "choice"])
@pytest.mark.parametrize("user", ["u1", "a newcomer", None])
def test_a_truthful_person_finds_their_item(api, user, style):
    conversation = api.look_for("p53", api.start(user=user, question_style=style, questions=8))

    results = api.results(conversation)
    assert len(results) == 10
    assert next(result for result in results if result["id"] == "p53")["misses"] == []


def test_a_first_turn(api):
    turn = api.start(user="u1")["turn"]

    [attribute] = turn["attributes"]
    assert (turn["number"], turn["kind"], turn["stage"]) == (1, "yes_no", "lqs")
    assert attribute["value"] in turn["text"]
    assert api.start()["turn"]["stage"] == "gqs"


def test_an_answer_counts_once_and_another_conflicts(api):
    first = api.start()
    second = api.answer(first, answer="yes")

    assert api.answer(first, answer="yes") == second
    assert api.answer(first, 409, answer="no")["error"]["code"] == "conflict"
    assert api.read(first) == second


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"turn": 1}, "either an answer or"),
        ({"turn": 1, "answer": "perhaps"}, "answer: "),
        ({"turn": 9, "answer": "yes"}, "no turn 9"),
        ({"turn": 1, "chosen": [10**30]}, "did not ask about"),
        ({"turn": 1, "anwser": "yes"}, "anwser: Unknown field"),
    ],
)
def test_a_bad_answer_names_its_cause_and_changes_nothing(api, body, cause):
    conversation = api.start()

    assert cause in api.act(conversation, "answers", 400, **body)["error"]["message"]
    assert api.read(conversation) == conversation


@pytest.mark.parametrize("strategy", ["rfcr-plus", "rfcr"])
def test_any_process_can_serve_any_turn(api, strategy):
    def hold(forget):
        conversation = api.start(user="u2", strategy=strategy)
        while conversation["turn"]["kind"] != "list":
            if forget:
                forget_conversations()
                forget_served_models()
            conversation = api.answer(conversation, answer="no" if conversation["turn"]["number"] % 2 else "yes")
        return conversation["answers"], api.results(conversation)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("secrets.randbits", lambda bits: 7)
        assert hold(forget=True) == hold(forget=False)


def test_of_two_simultaneous_answers_one_is_stored(api):
    conversation = api.start()
    slower = Dialogue.load(conversation["id"])

    api.answer(conversation, answer="yes")
    slower.answer(1, "yes")

    assert [(turn.number, turn.state) for turn in transcript_of().turns] == [(1, "answered"), (2, "open")]


def test_changing_an_answer_keeps_the_others(api):
    conversation = api.look_for("p53", api.start())
    [attribute], was = conversation["answers"][0]["attributes"], conversation["answers"][0]["answer"]

    changed = api("PUT", f"conversations/{conversation['id']}/answers/1/", {"answer": "no" if was == "yes" else "yes"})

    assert changed["answers"][1:] == conversation["answers"][1:]
    matches = [(match["id"], match["wanted"]) for match in api.results(changed)[0]["matches"]]
    assert (attribute["id"], was == "no") in matches
    assert "withdrawn" in api.answer(conversation, 409, answer="none")["error"]["message"]


def test_naming_two_brands_means_either(api):
    conversation = api.start(wanted=[api.attribute("acme"), api.attribute("bor"), api.attribute("tent")])

    results = api.results(conversation, 40)

    assert [not result["misses"] for result in results] == [True] * 32 + [False] * 8
    assert {PRODUCTS[result["id"]]["brand"][0] for result in results[:32]} == {"Acme", "Borea"}
    assert conversation["turn"]["attributes"][0]["facet"] == "feature"


def test_favourites_give_paths_and_reasons_at_once(api):
    conversation = api.start(favourites=["p100", "p101"], user="new")

    assert conversation["turn"]["stage"] == "lqs"
    best = api.results(conversation)[0]
    assert PRODUCTS[best["id"]]["kind"] == ["Boots"]
    assert {own["id"] for own in best["because"]} <= {"p100", "p101"} != best["because"]
    assert contents()[1]["new", "p100"][1] == "like"


def test_none_of_these_carries_on_and_nothing_comes_back(api):
    conversation, seen = api.start(user="u0", exclude=["p1"]), []
    while conversation["turn"]["kind"] != "list" or api.ids(conversation):
        if conversation["turn"]["kind"] == "list":
            seen += api.ids(conversation)
        conversation = api.answer(conversation, answer="none")

    rated = {item for user, item in contents()[1] if user == "u0"}
    assert sorted(seen) == sorted(set(PRODUCTS) - rated - {"p1"})


def test_feedback_counts_at_once_and_is_stored(api):
    conversation = api.act(api.start(user="ann"), "list")
    liked, disliked, seen, *rest = api.ids(conversation)

    for item, reaction in ((liked, "like"), (disliked, "dislike"), (seen, "seen")):
        conversation = api.act(conversation, "feedback", item=item, reaction=reaction)

    now = api.ids(conversation)
    assert (now[:8], len(now), conversation["found"]) == ([liked, *rest], 10, False)
    assert api.act(conversation, "feedback", item=rest[0], reaction="chosen")["found"]
    assert not {liked, disliked, seen, rest[0]} & set(api.ids(api.start(user="ann"), 100))
    assert not api.act(conversation, "feedback", item=rest[0], reaction=None)["found"]
    assert Rating.objects.filter(profile__external_id="ann").count() == 3


def test_an_open_list_loses_what_is_rated_hidden_excluded_or_deleted(api):
    conversation = api.act(api.start(user="ann"), "list")
    rated, hidden, excluded, deleted, *rest = api.ids(conversation)

    api("POST", "catalogs/shop/ratings/", {"ratings": [{"user": "ann", "item": rated}]})
    api("POST", "catalogs/shop/items/", {"items": [{"id": hidden, "hidden": True}]})
    api.act(conversation, "exclusions", items=[excluded])
    api("DELETE", f"catalogs/shop/items/{deleted}/", status=204)

    now = api.ids(conversation, 100)
    assert now[:6] == rest
    assert not {rated, hidden, excluded, deleted} & set(now)


def test_a_new_item_is_recommended_before_any_retraining(api):
    item = {"id": "new", "title": "Kayak", "attributes": {"kind": ["Kayak"], "brand": ["acme"]}}
    api("POST", "catalogs/shop/items/", {"items": [item]})

    assert api.ids(api.start(wanted=[api.attribute("kayak")]))[0] == "new"
    assert "new" in api.ids(api.start(user="u0", strategy="rfcr", wanted=[api.attribute("kayak")]), 100)


def test_no_to_a_size_counts_only_against_items_that_come_in_no_other(api):
    sizes = {"p0": ["Large"], "p1": ["Large", "Small"], "p2": ["Small"]}
    items = [
        {"id": key, "hidden": key not in sizes, "attributes": {"size": sizes.get(key, []), "feature": []}}
        for key in PRODUCTS
    ]
    api("POST", "catalogs/shop/items/", {"items": items})
    conversation = api.start()
    refused = conversation["turn"]["attributes"][0]["value"]

    results = api.results(api.answer(conversation, answer="no"))

    assert [sizes[result["id"]] for result in results if result["misses"]] == [[refused]]


def test_a_strategy_says_what_it_cannot_do(api):
    error = api("POST", "catalogs/shop/conversations/", {"strategy": "rfcr", "question_style": "choice"}, 400)["error"]

    assert "only yes/no questions" in error["message"]


def test_a_conversation_has_a_limit_of_turns(api, monkeypatch):
    monkeypatch.setattr(dialogue_module, "MOST_TURNS", 3)
    conversation = api.answer(api.answer(api.start(), answer="no"), answer="no")

    assert conversation["turn"]["kind"] == "list"
    assert "3 turns at most" in api.answer(conversation, 409, answer="none")["error"]["message"]


def test_taking_feedback_back_restores_what_stood_before(api):
    conversation, before = api.start(user="u0"), contents()[1]
    for item, reaction in (("p1", "followed"), ("p0", "like"), ("p0", "chosen"), ("p0", None)):
        conversation = api.act(conversation, "feedback", item=item, reaction=reaction)

    assert contents()[1]["u0", "p0"] == before["u0", "p0"]
    assert conversation["found"]
