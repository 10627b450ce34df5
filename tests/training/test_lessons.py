"""Finished conversations teach the next model version, within bounds, and can be taken back."""

import uuid
from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.db.models import F
from django.utils import timezone

from conversations.catalog.models import Attribute, Facet, Item, Profile
from conversations.dialogue import starting
from conversations.dialogue.models import IDLE, Conversation, Origin
from conversations.dialogue.requests import Request
from conversations.operations import forgetting, tasks
from conversations.training import data, lessons
from conversations.training.models import Lesson
from conversations.training.ratings import FEWEST_SOURCES
from tests.shop import contents, train

PAGE = "/dashboard/catalogs/shop/learned/"


@pytest.fixture(autouse=True)
def _features_are_opinions(catalog):
    Facet.objects.filter(name="feature").update(kind="opinion")
    catalog.change(strategies=["rfcr-plus"])


def item(key):
    return Item.objects.get(external_id=key).pk


def attribute(value):
    return Attribute.objects.get(value=value).pk


def find(catalog, key, wanted="rugged", follows=False, **who):
    """Someone names a feature, and finds the item in the first list that shows it. p0 has no feature."""
    others = Item.objects.exclude(external_id=key).values_list("pk", flat=True)
    dialogue = starting.start(
        catalog,
        questions=0,
        excluded=list(others),
        request=Request(wanted=[attribute(wanted)]),
        **who,
    )
    dialogue.follow(item(key)) if follows else dialogue.react(item(key), "chosen")
    return dialogue


def time_passes(span=IDLE):
    Conversation.objects.update(updated_at=F("updated_at") - span)


def taught(catalog):
    data.fingerprint(catalog)
    return [lesson.content for lesson in Lesson.objects.order_by("pk")]


def test_only_finished_real_conversations_teach(catalog, api):
    before = data.fingerprint(catalog)
    for origin in (Origin.TRIAL, Origin.SIMULATED):
        find(catalog, "p0", origin=origin)
    first = api.start()
    second = api.answer(first, answer="unsure")
    assert data.fingerprint(catalog) == before

    time_passes()
    unsure, left_at = ([one["turn"]["attributes"][0]["id"]] for one in (first, second))
    assert [lesson["attribute_questions"] for lesson in taught(catalog)] == [{"unsure": unsure, "left_at": left_at}]
    assert data.fingerprint(catalog) != before

    api.answer(second, answer="yes")
    assert taught(catalog) == []


def test_a_lesson_follows_its_conversation(catalog, api):
    conversation = api.look_for("p5", api.start(user="ann", questions=1))
    found, [asked] = api.ids(conversation)[0], conversation["answers"][0]["attributes"]
    api.act(conversation, "feedback", item=found, reaction="chosen")
    said = conversation["answers"][0]["answer"]
    assert [(lesson["found"], lesson[said]) for lesson in taught(catalog)] == [(item(found), [asked["id"]])]

    api.act(conversation, "wishes", wanted=[attribute("Lamp")])  # about the next thing that they want
    other = "no" if said == "yes" else "yes"
    api("PUT", f"conversations/{conversation['id']}/answers/1/", {"answer": other})
    assert [(lesson.get(said), lesson[other]) for lesson in taught(catalog)] == [(None, [asked["id"]])]

    api("DELETE", "catalogs/shop/users/ann/", status=204)
    assert not Lesson.objects.exists()


def test_an_unticked_option_is_half_a_no(catalog, api):
    for _ in range(40):
        conversation = api.start(question_style="choice", questions=1)
        ticked, *unticked = (option["id"] for option in conversation["turn"]["attributes"])
        conversation = api.answer(conversation, chosen=[ticked])
        api.act(conversation, "feedback", item=api.ids(conversation)[0], reaction="chosen")

    answers = lessons.Lessons.of(catalog).answers

    assert answers["yes"].sum() == 40
    assert 0.15 < (~answers["yes"]).sum() / (40 * len(unticked)) < 0.85


@pytest.mark.parametrize(("sources", "heard"), [(1, 0), (FEWEST_SOURCES - 1, 0), (FEWEST_SOURCES, FEWEST_SOURCES)])
def test_one_source_cannot_relabel_an_item_or_retire_a_question(catalog, sources, heard):
    for number in range(9):
        find(catalog, "p0", source=f"address {number % sources}")
        starting.start(catalog, source=f"address {number % sources}")
    time_passes()

    source = data.read(catalog)
    learned = source.hearing.agreed().heard(source.id_index)

    assert (len(learned), learned.attribute_questions.unanswered.sum()) == (heard, heard)


def test_a_followed_link_counts_as_a_purchase_does(catalog):
    before = data.read(catalog).ratings
    for who in ({"person": "ann"}, {"person": "ann"}, {"source": "an address"}, {"person": "bob"}):
        last = find(catalog, "p0", follows=True, **who)
    last.react(item("p0"), "dislike")

    ratings = data.read(catalog).ratings

    assert sorted(ratings[ratings.profile_ids > before.profile_ids.max()].likings) == [-1, 4]


def test_an_admin_corrects_what_visitors_disagree_with(catalog, admin, analyst):
    assert "Nothing learned yet" in analyst.get(PAGE).text
    for number in range(4):
        find(catalog, "p0", person=f"n{number}")
    find(catalog, "p2", person="n0")
    asked = starting.start(catalog, person="n0").transcript.turn.options[0]
    time_passes()
    train("shop")

    def table(name):
        return analyst.get(PAGE, {"csv": name}).getvalue().decode().splitlines()[1:]

    page = analyst.get(PAGE).text
    assert "6 conversations" in page
    assert "Add “" not in page
    assert table("disagreements") == ["Acme Tent p0,feature: rugged,It has it,4,4"]
    assert table("agreement") == ["feature: rugged,5,1.0,0.0"]
    assert table("unanswered") == [f"{asked},1,0.0,1.0"]

    [offer] = admin.get(PAGE).context["correcting"]
    admin.post(f"{PAGE}correct/", offer._replace(verdict="uphold")._asdict())
    assert ("feature", "rugged") not in contents()[0]["p0"].attributes
    assert (table("disagreements"), table("corrections")) == ([], ["Acme Tent p0,feature: rugged,Left as it is"])

    admin.post(f"{PAGE}correct/", offer._replace(verdict="undo")._asdict())
    assert (len(table("disagreements")), table("corrections")) == (1, [])

    admin.post(f"{PAGE}correct/", offer._asdict())

    assert ("feature", "rugged") in contents()[0]["p0"].attributes
    assert (table("disagreements"), table("corrections")) == ([], ["Acme Tent p0,feature: rugged,It has it"])


def test_an_erasure_is_noticed_in_the_model_and_an_expiry_is_not_one(catalog, api, settings):
    for who in ({"person": "ann"}, *({"source": f"address {number}"} for number in range(FEWEST_SOURCES))):
        find(catalog, "p0", follows=True, **who)
    train("shop")
    time_passes(timedelta(settings.RFCR_GUEST_DAYS + 1))

    tasks.expire_old_data()
    forgetting.forget_erased(catalog)
    assert (Lesson.objects.count(), catalog.versions.first().erasure_seen_at) == (1, None)

    api("DELETE", "catalogs/shop/users/ann/", status=204)
    forgetting.forget_erased(catalog)
    assert catalog.versions.first().erasure_seen_at < timezone.now()

    train("shop")
    catalog.versions.filter(active=False).update(pruned=True)
    tasks.expire_old_data()
    assert not Profile.objects.exclude(source="").exists()


@pytest.mark.parametrize("lies", [False, True])
def test_a_version_that_learns_for_the_worse_is_held_back(load, lies):
    """With no ratings. The held-out people tell the truth, that the odd items are light."""
    load(
        "--publish",
        slug="new",
        items="id,title,mood\n" + "".join(f"{n},T{n},{'light' if n % 2 else 'dark'}\n" for n in range(20)),
    )
    Facet.objects.filter(name="mood").update(kind="opinion")
    catalog = train("new")
    light = Attribute.objects.get(catalog=catalog, value="light").pk
    items = list(Item.objects.filter(catalog=catalog).values_list("pk", "external_id"))
    like = Conversation.objects.filter(pk=starting.start(catalog).id).values().get()
    for number in range(400):
        pk, key = items[number // 10 % 20]
        person = Profile.objects.create(catalog=catalog, external_id=f"n{number}")
        conversation = Conversation.objects.create(**like | {"id": uuid.UUID(int=number), "profile_id": person.pk})
        says_yes = bool(int(key) % 2) != (lies and number % lessons.HELD_OUT_ONE_IN > 0)
        content = {"found": pk, "yes" if says_yes else "no": [light]}
        Lesson.objects.create(
            catalog=catalog, conversation=conversation, step=like["step"], profile_id=person.pk, content=content
        )

    if lies:
        with pytest.raises(CommandError, match="foresees visitors’ answers clearly worse"):
            train("new")
    else:
        train("new")

    assert catalog.versions.get(active=True).number == (1 if lies else 2)
