"""Reactions, their undoing, and lists that follow what changes around them."""

import re

import pytest

from conversations.catalog.models import Item, Rating
from tests.shop import PRODUCTS, begin, listed_items, open_turn, transcript_of

pytestmark = pytest.mark.usefixtures("catalog")


def at_a_list(api, user="ann", item="p53", **body):
    return api.look_for(item, api.start(user=user, **body))


def reaction_of(user, item):
    return list(Rating.objects.filter(profile__external_id=user, item__external_id=item).values_list("reaction"))


@pytest.mark.parametrize("reaction", ["like", "chosen", "dislike", "seen"])
def test_an_undone_reaction_leaves_the_list_as_it_was(api, reaction):
    conversation = at_a_list(api)
    before = api.ids(conversation)

    api.act(conversation, "feedback", item=before[2], reaction=reaction)
    assert (before[2] in api.ids(conversation)) == (reaction in ("like", "chosen"))
    undone = api.act(conversation, "feedback", item=before[2], reaction=None)

    assert (api.ids(conversation), undone["found"], reaction_of("ann", before[2])) == (before, False, [])


def test_a_liked_card_stays_when_an_answer_changes(api):
    conversation = at_a_list(api)
    liked, first = api.ids(conversation)[0], conversation["answers"][0]
    api.act(conversation, "feedback", item=liked, reaction="like")

    api("PUT", f"conversations/{conversation['id']}/answers/1/", {"answer": "no" if first["chosen"] else "yes"})

    results = {result["id"]: result for result in api.results(conversation)}
    assert (len(results), results[liked]["reaction"], len(results[liked]["misses"])) == (10, "like", 1)


def test_one_item_at_a_time_is_it(api):
    conversation = at_a_list(api)
    first, second = api.ids(conversation)[:2]

    for item in (first, second):
        api.act(conversation, "feedback", item=item, reaction="chosen")

    assert [result["reaction"] for result in api.results(conversation)[:2]] == [None, "chosen"]
    assert (reaction_of("ann", first), reaction_of("ann", second)) == ([], [("chosen",)])


def test_a_guest_undoes_a_dislike_on_the_page(client):
    url = begin(client)
    before = listed_items(client, url)

    page = client.post(f"{url}react/", {"item": before[0], "reaction": "dislike"}, follow=True).text
    assert re.search(rf'value="{before[0]}"><span>Disliked: .*?</span>\s*<button name="reaction" value="">Undo', page)
    client.post(f"{url}react/", {"item": before[0], "reaction": ""})

    assert (listed_items(client, url), Rating.objects.filter(reaction="dislike").count()) == (before, 0)


@pytest.mark.parametrize("reactions", [("like", "dislike"), ("like", "like"), ("dislike", "chosen")])
@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_reactions_in_two_conversations_are_taken_back_in_any_order(api, reactions, order):
    conversations = [api.start(user="ann") for _ in reactions]
    for conversation, reaction in zip(conversations, reactions, strict=True):
        api.act(conversation, "feedback", item="p7", reaction=reaction)

    api.act(conversations[order[0]], "feedback", item="p7", reaction=None)
    assert reaction_of("ann", "p7") == [(reactions[order[1]],)]
    api.act(conversations[order[1]], "feedback", item="p7", reaction=None)

    assert reaction_of("ann", "p7") == []


@pytest.mark.parametrize("where", ["here", "in another conversation", "on the ratings page"])
def test_an_item_that_is_no_longer_liked_is_no_reason(api, where):
    conversation = api.act(api.start(user="ann", favourites=["p53"]), "list")

    def reasons():
        return {liked["id"] for result in api.results(conversation) for liked in result["because"]}

    assert reasons() == {"p53"}
    if where == "on the ratings page":
        api("DELETE", "catalogs/shop/ratings/?user=ann&item=p53", status=204)
    else:
        api.act(conversation if where == "here" else api.start(user="ann"), "feedback", item="p53", reaction="dislike")

    assert reasons() == set()


def test_starting_again_does_not_bring_back_what_was_turned_down(client):
    first = begin(client)
    turned_down = listed_items(client, first)
    client.post(f"{first}answer/", {"turn": open_turn(client, first), "answer": "none"})

    again = listed_items(client, begin(client))

    assert (len(again), set(again) & set(turned_down)) == (10, set())


def test_starting_again_offers_everything_once_all_was_turned_down(api):
    conversation = api.start(user="ann", questions=0, exclude=list(PRODUCTS)[10:])
    turned_down = api.ids(conversation)
    api.answer(conversation, answer="none")

    assert api.ids(api.start(user="ann", questions=0, exclude=list(PRODUCTS)[10:])) == turned_down


def test_a_new_item_that_fits_displaces_a_near_miss(api):
    wanted = [api.attribute(value) for value in ("Tent", "Acme", "light", "rugged", "compact")]
    conversation = api.act(api.start(wanted=wanted), "list")
    before = api.results(conversation)
    assert [bool(result["misses"]) for result in before] == [False] * 2 + [True] * 8

    attributes = {"kind": ["Tent"], "brand": ["Acme"], "feature": ["light", "rugged", "compact"]}
    api("POST", "catalogs/shop/items/", {"items": [{"id": "new", "title": "New tent", "attributes": attributes}]})

    ids = [result["id"] for result in before]
    assert api.ids(conversation) == [*ids[:2], "new", *ids[2:9]]
    assert transcript_of().turn.shown.keys() == set(
        Item.objects.filter(external_id__in=[*ids, "new"]).values_list("pk", flat=True)
    )
