"""The second-opinion and needs protocols, and how limits appear on the dashboard."""

import json

import pytest
from django.core.management import CommandError

from conversations.catalog.models import Facet
from tests.api.test_limits import SHEET, shop_of, until_asked
from tests.shop import FEATURES, PRODUCTS, command, work

PAGES = "/dashboard/catalogs/shop"


def evaluate(*options):
    return json.loads(command("evaluate", "shop", "--json", *options))


def run_on_the_dashboard(analyst, protocol):
    plan = {"strategies": "rfcr-plus", "protocol": protocol, "questions": "5", "noises": "0", "sample": 50}
    address = analyst.post(f"{PAGES}/evaluations/", plan).url
    work()
    return analyst.get(address)


@pytest.fixture
def _opinions(catalog):
    Facet.objects.filter(name="feature").update(kind="opinion")


@pytest.mark.usefixtures("_opinions")
def test_people_answer_by_the_second_opinions_file(tmp_path):
    def by(features_of, keys=PRODUCTS):
        rows = "".join(f"{key},{'|'.join(features_of(set(PRODUCTS[key]['feature'])))}\n" for key in keys)
        (tmp_path / "other.csv").write_text(f"id,feature\n{rows}unknown,light\n")
        return evaluate("--second-opinion", tmp_path / "other.csv", "--questions=8")

    usual, agreeing = evaluate("--questions=8"), by(lambda has: has)

    assert (agreeing["protocol"], agreeing["mrr"]) == ("second-opinion", usual["mrr"])
    assert by(lambda has: set(FEATURES) - has)["mrr"] < usual["mrr"] / 2
    assert by(lambda has: has, list(PRODUCTS)[40:])["conversations"] < usual["conversations"]


@pytest.mark.usefixtures("_opinions")
def test_without_a_file_the_labels_are_made_up_and_it_says_so(analyst):
    page, result = run_on_the_dashboard(analyst, "second-opinion"), evaluate("--protocol=second-opinion")

    assert "made-up labels" in page.text
    assert "made-up labels" in command("evaluate", "shop", "--protocol=second-opinion")
    assert page.context["table"].rows[0][5].value == result["hit@10"]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (None, ["--protocol=second-opinion"], "no facet of the kind Opinion"),
        (None, ["--second-opinion=nowhere.csv"], "no file nowhere.csv"),
        ("id,brand\np0,Acme\n", [], "no value of an opinion facet"),
        ("id,feature\nx,light\n", [], "No id in other.csv"),
        ("id,feature\np0,light\n", ["--protocol=needs"], "can't be used with the needs protocol"),
        (None, ["--protocol=needs"], "takes facets of numbers"),
        (None, ["--protocol=needs", "--noise=0.1"], "no wrong answers"),
    ],
)
def test_what_cannot_be_measured_is_refused(load, tmp_path, content, options, cause):
    load(items="id,title,brand\np0,One,Acme\np1,Two,Borea\n")
    (tmp_path / "other.csv").write_text(content or "")

    with pytest.raises(CommandError, match=cause):
        evaluate(*options, *(["--second-opinion", tmp_path / "other.csv"] if content else []))


def test_needs_are_measured_without_ratings_in_the_catalogues_style(load, analyst):
    shop_of(load, SHEET)

    page, result = run_on_the_dashboard(analyst, "needs"), evaluate("--sample=50")

    assert page.context["evaluation"].plan["style"] == "auto"
    assert page.context["table"].rows[0][5].value == result["needs_met"] > 0.9
    assert evaluate("--protocol=needs", "--sample=50", "--questions=0")["needs_met"] < 0.5


def test_limits_are_counted_and_searched_by_their_facet(load, admin):
    api = shop_of(load, SHEET)
    first, second, third = (until_asked(api, api.start(), "price") for _ in range(3))
    api.act(third, "wishes", limits=[{"facet": "price", "at_most": 777}])
    api.answer(first, chosen=[first["turn"]["attributes"][0]["id"]])
    api.answer(second, answer="unsure")
    api.start(limits=[{"facet": "price", "at_most": 500}, {"facet": "memory", "at_least": 32}])

    page = admin.get(f"{PAGES}/questions/").context

    [row] = (row for row in page["table"].rows if row[0].value == "price: a limit")
    assert [cell.value for cell in row[1:5]] == [3, 2 / 3, 0, 1 / 3]
    assert [cell.value for cell in page["unmet"].rows[0]] == ["memory: at least 32 GB and up to €500", 1]
    for address in (row[0].link, f"{PAGES}/conversations/?q=Price", f"{PAGES}/conversations/?q=price: a limit"):
        assert {row[-1].value for row in admin.get(address).context["table"].rows} == {
            one["id"] for one in (first, second, third)
        }
