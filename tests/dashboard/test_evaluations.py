import json
from pathlib import Path

import numpy as np
import pytest
from django.core.management import CommandError

from conversations.catalog.models import Catalog
from conversations.experiments import measuring
from conversations.jobs import runner
from conversations.jobs.models import Job
from tests.shop import ITEMS, command, work

PAGE = "/dashboard/catalogs/shop/evaluations/"
PLAN = {
    "strategies": ["rfcr-plus", "popular"],
    "protocol": "fixed",
    "questions": "0, 4",
    "noises": "0 10%",
    "style": "yes_no",
}

pytestmark = pytest.mark.usefixtures("catalog")


def test_an_evaluation_gives_the_commands_figures_and_is_kept(analyst, api, settings):
    address = analyst.post(PAGE, PLAN).url
    assert analyst.post(PAGE, PLAN).url == address
    assert "No worker is running" in analyst.get(address).text
    expected = json.loads(command("evaluate", "shop", "--questions=4", "--noise=0.1", "--json"))

    runner.run(runner.claim(Job.objects.first().pk))
    api("DELETE", "catalogs/shop/users/u0/", status=204)  # its jobs see the data as it was frozen
    work()

    page = analyst.get(address).context
    rows = {tuple(cell.value for cell in row[1:4]): [cell.value for cell in row[5:7]] for row in page["table"].rows}
    assert len(rows) == 8
    assert rows["rfcr-plus", 4, 0.1] == [expected["hit@10"], expected["margins"]["hit@10"]]
    assert page["figures"][0].spec["data"][1]["y"][1] == expected["hit@10"]
    assert not list(Path(settings.MEDIA_ROOT).rglob("ratings.safetensors"))


def test_comparing_and_cancelling(analyst):
    plan = PLAN | {"protocol": "multi-round", "noises": "0"}
    addresses = [analyst.post(PAGE, plan | {"strategies": name}).url for name in ("rfcr-plus", "popular", "qmf")]
    analyst.post(f"{addresses[2]}cancel/")
    work()

    compared = analyst.get(f"{PAGE}compare/", {"id": [address.split("/")[-2] for address in addresses]}).context

    assert [row[1].value for row in compared["table"].rows] == ["rfcr-plus", "popular"]
    assert analyst.get(addresses[2]).context["status"] == "cancelled"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"questions": "99"}, "between 0 and 30"),
        ({"noises": "lots"}, "Enter a number"),
        ({"noises": "60"}, "between 0 and 50 per cent"),
        ({"style": "choice"}, "only yes/no"),
    ],
)
def test_a_bad_plan_says_why(analyst, change, cause):
    assert cause in analyst.post(PAGE, PLAN | change).text


def test_only_a_clear_lead_makes_a_best_split():
    random = np.random.default_rng(0)
    equal = (random.random((4, 1000)) < 0.4).astype(float)
    better = (random.random(1000) < 0.6).astype(float)

    assert measuring.clearly_best(equal, np.arange(1000)) is None
    assert measuring.clearly_best(np.vstack([equal, better]), np.arange(1000)) == 4
    assert measuring.clearly_best(np.vstack([equal, better, better]), np.arange(1000)) is None


@pytest.mark.parametrize("best", [None, 2])
def test_a_sweep_offers_its_split_to_the_admin(admin, monkeypatch, best):
    monkeypatch.setattr(measuring, "clearly_best", lambda hits, users: best)
    address = admin.post(f"{PAGE}sweep/").url
    work()

    page = admin.get(address)
    admin.post(f"{address}adopt/")

    assert [(row[2].value, row[4].value) for row in page.context["table"].rows] == [(q1, 15) for q1 in range(6)]
    assert ("Use this split" in page.text, Catalog.named("shop").local_questions) == (best is not None, best)


def test_a_few_peoples_ratings_give_no_figure(load):
    load(slug="tiny", items=ITEMS, ratings="user,item\n" + "".join(f"u{n % 3},p{n}\n" for n in range(60)))

    with pytest.raises(CommandError, match="too few ratings to evaluate"):
        command("evaluate", "tiny")


def test_a_comparison_says_when_the_data_differed(analyst, api):
    def evaluated():
        address = analyst.post(PAGE, PLAN | {"strategies": "popular", "questions": "0", "noises": "0"}).url
        work()
        return address.split("/")[-2]

    first, same = evaluated(), evaluated()
    api("POST", "catalogs/shop/ratings/", {"ratings": [{"user": "u1", "item": "p3", "rating": 5}]})
    alike, unlike = (analyst.get(f"{PAGE}compare/", {"id": [first, other]}).text for other in (same, evaluated()))

    assert ("data changed between" in alike, "data changed between" in unlike) == (False, True)
    assert all(f"192 items, {count} ratings" in unlike for count in (192, 193))
