"""Finding conversations, and reading how long they took."""

from conversations.dialogue.models import Conversation

PAGE = "/dashboard/catalogs/shop/"


def found(analyst, **query):
    return [row[-1].value for row in analyst.get(f"{PAGE}conversations/", query).context["table"].rows]


def test_an_attribute_is_found_as_the_pages_write_it(api, analyst):
    conversation = api.start()
    [asked] = conversation["turn"]["attributes"]
    api.answer(conversation, chosen=[])
    other = "brand" if asked["facet"] != "brand" else "kind"

    assert found(analyst, q=f"{asked['facet'].upper()}: {asked['value']}") == [conversation["id"]]
    assert found(analyst, q=f"{other}: {asked['value']}") == []


def test_an_id_is_found_whatever_its_kind(api, analyst):
    api.start()
    trial = api.start()["id"]
    Conversation.objects.filter(pk=trial).update(origin="trial")

    assert found(analyst, q=trial[:8], origin="real") == [trial]
    assert "These are trials" in analyst.get(f"{PAGE}conversations/", {"q": trial}).text


def test_each_number_of_turns_has_a_bar_of_its_own(api, analyst):
    for turns in (2, 5):
        conversation = api.act(api.start(), "feedback", item="p1", reaction="chosen")
        Conversation.objects.filter(pk=conversation["id"]).update(found_after=turns)

    [bars] = analyst.get(PAGE).context["figures"][0].spec["data"]

    assert (bars["x"], bars["y"]) == ([2, 3, 4, 5], [1, 0, 0, 1])
