from datetime import timedelta

import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.db.models import F
from django.utils import timezone

from conversations.dialogue import starting
from conversations.dialogue.models import Conversation
from conversations.experiments.models import Arm
from conversations.experiments.verdict import Sums, winner
from conversations.operations.tasks import expire_old_data
from conversations.sample.traffic import look_for
from conversations.serving.served import forget_served_models
from conversations.training import versions
from tests.shop import PASSWORD, begin, train

PAGE = "/dashboard/catalogs/shop/experiments/"


@pytest.fixture
def experiment(catalog, admin):
    def start(first="1/rfcr-plus", second="1/rfcr", share=50):
        address = admin.post(PAGE, {"name": "Test", "first": first, "second": second, "share": share}).url
        catalog.experiments.update(salt="fixed")
        return address

    return start


def first_verdict(random, rates, people=2000):
    """Reads the report after every 20 people. Each has their own bent, and from 1 to 20 conversations."""
    counts = random.integers(1, 21, (2, people))
    own = (
        random.binomial(counts, random.beta(*(np.array([rates, 1 - np.array(rates)])[..., None]), (2, people))) / counts
    )
    totals, squares = own.cumsum(axis=1), (own**2).cumsum(axis=1)
    looks = (
        winner([Sums(n, totals[arm, n - 1], squares[arm, n - 1]) for arm in range(2)]) for n in range(10, people, 10)
    )
    return next((verdict for verdict in looks if verdict is not None), None)


def test_equal_arms_rarely_show_a_winner_and_a_better_arm_does():
    random = np.random.default_rng(0)

    equal, unequal = ([first_verdict(random, rates) for _ in range(300)] for rates in ((0.4, 0.4), (0.4, 0.48)))

    assert np.mean([verdict is not None for verdict in equal]) < 0.05
    assert (unequal.count(1) > 0.95 * 300, unequal.count(0)) == (True, 0)


@pytest.mark.parametrize(
    ("second", "verdict"), [("2/popular", "Arm A: rfcr-plus, version 2 has"), ("2/rfcr-plus", "too early to tell")]
)
def test_simulated_traffic_through_the_site(catalog, experiment, analyst, second, verdict):
    catalog, random = train("shop", "--enable=popular"), np.random.default_rng(0)
    report = experiment("2/rfcr-plus", second)

    for person in range(100):
        dialogue = starting.start(catalog, person=f"person {person}")
        look_for(dialogue, int(random.choice(dialogue.served.id_index.item_ids)), random, lists=1)

    assert verdict in analyst.get(report).text


def test_a_person_stays_in_one_arm_and_counts_once(experiment, api, analyst):
    report = experiment()
    held = [(person, api.start(user=f"v{person}")) for person in range(12) for _ in range(1 + 4 * (person == 0))]
    for _, conversation in held[:4]:
        api.act(api.act(conversation, "list"), "feedback", item=f"p{len(conversation['id'])}", reaction="followed")
    api.start(user="v1", strategy="rfcr")

    arms = {person: {own["strategy"] for other, own in held if other == person} for person in range(12)}
    peers = [person for person in arms if arms[person] == arms[0]]
    rows = [[cell.value for cell in row] for row in analyst.get(report).context["table"].rows]
    assert all(len(own) == 1 for own in arms.values())
    assert 0 < len(peers) < 12
    # Person 0 succeeded in four of five conversations, and nobody else in any.
    expected = [len(peers), len(peers) + 4, 0.8 / len(peers), 1.96 * 0.8 / len(peers)]
    assert rows[arms[0] == {"rfcr"}][2:6] == pytest.approx(expected)


def test_signing_up_keeps_the_arm(experiment, client, analyst):
    report = experiment()
    for name in "abcdef":
        client.cookies.clear()
        begin(client)
        analyst.get(report)
        client.post("/account/sign-up/", {"username": name, "password1": PASSWORD, "password2": PASSWORD})
        begin(client)
        assert len(set(Conversation.objects.values_list("arm", flat=True)[:2])) == 1

    assert sum(row[2].value for row in analyst.get(report).context["table"].rows) == 6


def test_arms_keep_their_versions_until_the_experiment_ends(catalog, experiment, api, admin, monkeypatch):
    monkeypatch.setattr(versions, "VERSIONS_KEPT", 1)
    train("shop")
    report = experiment("1/rfcr-plus", "2/rfcr-plus")
    train("shop")
    train("shop")

    assert {api.start(user=f"v{n}")["model_version"] for n in range(12)} == {1, 2}
    assert admin.post(PAGE, {"name": "More", "first": "4/rfcr", "second": "4/rfcr", "share": 50}).status_code == 409
    admin.post(f"{report}end/")
    assert api.start(user="v1")["model_version"] == 4


def test_results_outlast_the_guests_who_gave_them(experiment, api, analyst):
    report = experiment()
    for number in range(10):
        conversation = api.start()
        if number < 3:
            api.act(conversation, "feedback", item="p1", reaction="chosen")
    before = analyst.get(report).context["table"].rows
    Conversation.objects.update(updated_at=timezone.now() - timedelta(100))

    expire_old_data()

    assert (Conversation.objects.count(), analyst.get(report).context["table"].rows) == (0, before)


def test_an_arm_with_a_damaged_model_gains_nobody(catalog, experiment, api, analyst):
    train("shop")
    report = experiment("1/rfcr-plus", "2/rfcr-plus", share=1)
    default_storage.delete(f"{catalog.versions.last().folder}/taste.safetensors")
    forget_served_models()

    assert {api.start(user=f"v{n}")["model_version"] for n in range(5)} == {2}
    assert not Conversation.objects.filter(arm__isnull=False).exists()
    assert "model is damaged" in analyst.get(report).text


@pytest.mark.parametrize("counted_before", [True, False])
def test_signing_in_counts_once_in_the_accounts_arm(experiment, member, client, analyst, counted_before):
    report = experiment()
    # The guest comes first, so the earliest conversation is not the account's.
    Arm.objects.filter(strategy="rfcr-plus").update(share=0)
    begin(client)
    Arm.objects.update(share=50 - F("share"))
    begin(member)
    if counted_before:
        analyst.get(report)

    client.post("/account/sign-in/", {"username": "member", "password": PASSWORD})
    begin(client)

    assert list(Conversation.objects.values_list("strategy", flat=True)) == ["rfcr-plus", "rfcr-plus", "rfcr"]
    assert Conversation.objects.values("profile").order_by().distinct().count() == 1
    assert [[cell.value for cell in row[2:4]] for row in analyst.get(report).context["table"].rows] == [[1, 2], [0, 0]]


def test_an_ended_experiment_is_final(experiment, api, admin):
    report = experiment()
    held = [api.start(user=f"v{person}") for person in range(8)]
    api.act(held[0], "feedback", item="p1", reaction="chosen")
    assert "It can’t be resumed" in admin.get(report).text

    admin.post(f"{report}end/")
    for conversation in held[1:]:
        api.act(conversation, "feedback", item="p1", reaction="chosen")

    page = admin.get(report)
    people_and_rates = [(row[2].value, row[4].value) for row in page.context["table"].rows]
    assert sum(people for people, _ in people_and_rates) == 8
    assert sum(people * rate for people, rate in people_and_rates) == pytest.approx(1)
    assert ("too early" in page.text, "ended with no clear winner" in page.text) == (False, True)
