"""Numbers stay numbers: limits hold, ranges follow the data, and their words mean what they say."""

import json
import math
import re
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from conversations.accounts.models import ApiKey
from conversations.catalog import editing, revising
from conversations.catalog.models import Attribute, Catalog, Facet
from conversations.catalog.presenting import facets_of, labels_of, reading_order
from conversations.catalog.quantities import bounds_in_words, number_in_words
from conversations.catalog.records import ItemRecord
from conversations.training import structure
from engine.graph import Graph
from engine.numbers import Bounds
from tests.shop import Api, command, train

QUESTIONS = "/admin/catalogs/shop/questions"


def sheet(**columns):
    rows = (f"{n},Thing {n},{','.join(map(str, row))}\n" for n, row in enumerate(zip(*columns.values(), strict=True)))
    return f"id,title,{','.join(columns)}\n" + "".join(rows)


def served():
    return Api(ApiKey.issue(train("shop")))


def asked(facet, slug="shop"):
    """The ids of the items that have each attribute that may be asked, in reading order."""
    catalog = Catalog.named(slug)
    (id_index, graph), labels = structure.whole(catalog), labels_of(catalog)
    item_ids = {pk: key for key, pk in revising.Revision(catalog).item_ids.items()}
    found = {
        labels[id_index.attribute_ids[row]]: {item_ids[pk] for pk in id_index.item_ids[graph.items_with(row)]}
        for row in np.flatnonzero(graph.askable)
    }
    return {label: found[label] for label in sorted(found, key=reading_order) if label.facet == facet}


def texts(facet, slug="shop"):
    return [label.text for label in asked(facet, slug)]


def as_a_person_reads(text):
    numbers = [float(number) for number in re.findall(r"-?[\d.]+", text.replace(",", ""))]
    if re.search(r"\d0s$", text):
        return numbers[0], numbers[0] + 9
    if re.search("up to|or earlier", text):
        return -math.inf, numbers[0]
    if re.search("at least|or more|or later", text):
        return numbers[0], math.inf
    return numbers[0], numbers[-1]


def test_a_limit_holds_when_an_import_cuts_the_ranges_anew(load):
    load(items=sheet(price=range(5, 125, 3), brand="ab" * 20))
    api, cheapest = served(), next(iter(asked("price")))
    conversation = api.start(wanted=[cheapest.pk])
    assert conversation["turn"]["kind"] != "list"  # a list that has been shown keeps its order

    prices = [7, 9, *range(105, 4000, 100)]
    load(items=sheet(price=prices))

    results = api.results(api.act(conversation, "list"))
    assert {result["id"] for result in results if not result["misses"]} == {"0", "1"}
    assert [result["id"] for result in results[2:4]] == ["2", "3"]  # the nearest misses come first
    assert cheapest not in asked("price")


def test_ranges_follow_prices_that_arrive_one_by_one_and_all_are_offered(load):
    load(items="id,title,price\n0,a,5\n1,b,6\n", ratings="user,item\nann,0\nann,1\n")
    api = served()

    for n in range(2, 40):
        api("POST", "catalogs/shop/items/", {"items": [{"id": str(n), "title": f"Thing {n}", "price": 10 * n}]})

    Facet.objects.filter(name="price").update(limit="either")  # so that it is asked by its ranges
    Catalog.named("shop").change()
    turn = api.start(user="ann", question_style="choice")["turn"]
    assert [option["value"] for option in turn["attributes"]] == [label.value for label in asked("price")]
    assert len(turn["attributes"]) >= 4
    assert set().union(*asked("price").values()) == set(map(str, range(40)))


def test_an_edit_in_a_large_catalogue_keeps_the_edges_and_leaves_no_gap(load, monkeypatch):
    load(items=sheet(depth=range(36)))
    monkeypatch.setattr(revising, "MOST_ITEMS_RECUT", 10)
    edges = Facet.objects.get().edges

    far_off = [ItemRecord(str(n), numbers={"depth": 1000 * n}) for n in range(1, 36)]
    editing.upsert_items(Catalog.named("shop"), [ItemRecord("0", numbers={"depth": edges[1] - 0.5}), *far_off])

    assert Facet.objects.get().edges == edges
    assert [label.bounds for label, items in asked("depth").items() if "0" in items] == [Bounds(*edges[:2])]


def test_a_range_is_asked_however_few_items_it_has(load):
    load(items=sheet(price=range(1, 37), brand=["Rare", *["Usual"] * 35]))
    before = texts("price")

    Catalog.named("shop").change(min_support=20)

    assert (texts("price"), texts("brand")) == (before, ["Usual"])


def test_a_cost_per_year_is_an_amount(load):
    load("--currency=£", items=sheet(**{"cost per year": [0, *range(1100, 2000, 30)]}))

    [cheapest, items], *_ = asked("cost per year").items()

    assert (cheapest.text, "0" in items) == ("cost per year: up to £1,200", True)
    assert cheapest.question == "Should the cost per year be up to £1,200?"


def test_whole_numbers_are_worded_as_they_are_counted(load):
    memory = [f"{size} GB" for size in (2, 4, 4, 8, 8, 16, 32, 64)]
    load("--map=players=ranges", "--map=memory=ranges", items=sheet(players=[*range(1, 9)] * 2, memory=memory * 2))

    assert texts("players") == ["up to 2 players", "3 to 4 players", "5 players", "6 or more players"]
    assert [label.question for label in asked("players")][1] == "Would 3 to 4 players suit you?"
    assert texts("memory in gb") == [
        "memory: up to 3 GB",
        "memory: 4 to 7 GB",
        "memory: 8 to 19 GB",
        "memory: at least 20 GB",
    ]


@pytest.mark.parametrize("seed", range(8))
def test_every_number_lies_in_exactly_the_ranges_whose_words_say_so(load, seed):
    random = np.random.default_rng(seed)
    load("--currency=€", items="id,title\n0,Thing\n")
    stored = {}

    for _ in range(4):
        scale, keys = 10 ** random.uniform(0, 4), random.choice(60, random.integers(3, 50), replace=False)
        draws = {
            "price": random.lognormal(0, 1, len(keys)).round(1) * round(scale),
            "players": random.integers(1, random.integers(3, 14), len(keys)),
            "year": random.integers(random.integers(1900, 2018), 2025, len(keys)),
            "change": random.normal(0, scale, len(keys)).round(random.integers(0, 2)),
        }
        given = {str(key): {name: float(draws[name][at]) for name in draws} for at, key in enumerate(keys)}
        editing.upsert_items(Catalog.named("shop"), [ItemRecord(key, "Thing", numbers=given[key]) for key in given])
        stored |= given

        for name in draws:
            ranges = asked(name)
            for label, items in ranges.items():
                low, high = as_a_person_reads(label.text)
                assert items == {key for key, numbers in stored.items() if low <= numbers[name] <= high}, label.text
            if len({numbers[name] for numbers in stored.values()}) > 1:
                assert set().union(*ranges.values()) == stored.keys()


@pytest.mark.parametrize(
    ("ends", "unit", "words"),
    [
        ((None, 800), "currency", "up to €800"),
        ((7.5, 1500), "currency", "€7.50 to €1,500"),
        ((8, None), "GB", "at least 8 GB"),
        ((2, 4), "players", "2 to 4 players"),
        ((1, 1), "players", "1 player"),
        ((6, None), "", "6 or more"),
        ((10, 20), "%", "10 to 20%"),
        ((1990, 1999), "year", "1990s"),
        ((1995, 2004), "year", "1995 to 2004"),
        ((None, 1969), "year", "1969 or earlier"),
    ],
)
def test_bounds_in_words(ends, unit, words):
    assert bounds_in_words(Bounds.of(*ends), unit, "€") == words


def test_an_exact_number_is_not_rounded():
    assert [number_in_words(1234.567, unit, "€") for unit in ("kg", "currency")] == ["1,234.567 kg", "€1,234.567"]


def test_a_facets_first_settings_follow_from_its_name_and_numbers(load):
    numbers = {"price": range(30), "Weight (kg)": range(30), "year": range(1980, 2010), "year of study": range(30)}
    load(items=sheet(genre="ab" * 15, brand="cd" * 15, rating=range(30), **numbers))

    assert {facet.name: facet[2:6] for facet in facets_of(Catalog.named("shop")).values()} == {
        "genre": ("opinion", "", "either", False),
        "brand": ("fact", "", "either", True),
        "price": ("number", "currency", "at_most", True),
        "weight (kg)": ("number", "kg", "at_most", True),
        "rating": ("number", "", "at_least", True),
        "year": ("number", "year", "either", True),
        "year of study": ("number", "", "either", False),
    }


def test_a_facet_that_loses_its_numbers_counts_against_no_item(load):
    load(items=sheet(price=range(30), brand="ab" * 15))
    api = served()
    conversation = api.act(api.start(wanted=[next(iter(asked("price"))).pk]), "list")

    editing.delete_facet(Catalog.named("shop"), Facet.objects.get(name="price"))

    assert not any(result["misses"] for result in api.results(conversation, 30))


def test_an_admins_settings_reach_the_questions_and_travel_in_an_export(load, admin, tmp_path):
    load(items=sheet(reach=range(10, 40), finish="ab" * 15))
    reach, finish = (Facet.objects.get(name=name) for name in ("reach", "finish"))
    wording = {"question": "Would {value} do?", "prompt": "Which?", "asked": "on", "shown": "on"}

    admin.post(f"{QUESTIONS}/{reach.pk}/", wording | {"unit": "m", "limit": "at_least", "kind": "fact"})
    assert admin.post(f"{QUESTIONS}/{finish.pk}/", wording | {"kind": "number"}).status_code == 200
    admin.post(f"{QUESTIONS}/{finish.pk}/", wording | {"kind": "opinion"})
    editing.allow_asking(Catalog.named("shop"), Attribute.objects.get(value="up to 14 m"), False)
    command("export_catalog", "shop", tmp_path / "shop.zip")
    command("import_catalog", "copy", tmp_path / "shop.zip")

    for slug in ("shop", "copy"):
        assert {facet[1:6] for facet in facets_of(Catalog.named(slug)).values()} == {
            ("reach", "number", "m", "at_least", True),
            ("finish", "opinion", "", "either", True),
        }
        first = next(iter(asked("reach", slug)))
        assert (first.value, first.question) == ("15 to 19 m", "Would 15 to 19 m do?")


def test_a_renamed_column_keeps_the_unit_that_an_admin_gave_it(load):
    load(items=sheet(reach=range(10, 40)))
    Facet.objects.update(unit="m")

    load(items=sheet(span=range(10, 40)))

    assert (texts("span")[0], texts("reach")) == ("span: up to 14 m", [])


def test_the_console_shows_exact_numbers_and_only_the_ranges_in_use(load, admin):
    load("--currency=£", items=sheet(price=range(1, 37)))
    load(items=sheet(price=[1000.5 + 100 * n for n in range(36)]))

    assert "£1,000.50" in admin.get("/admin/catalogs/shop/items/").text
    assert f"{len(asked('price'))} values" in admin.get(f"{QUESTIONS}/").text
    assert [label for _, label in admin.get(f"{QUESTIONS}/attributes/").context["rows"]] == list(asked("price"))


def test_a_released_export_keeps_its_ranges_and_what_was_decided_about_them(load, tmp_path):
    load(items=sheet(pages=range(100, 400, 10)))
    command("export_catalog", "shop", tmp_path / "new.zip")
    with zipfile.ZipFile(tmp_path / "new.zip") as new, zipfile.ZipFile(tmp_path / "old.zip", "w") as old:
        curation = json.loads(new.read("catalog.json")) | {
            "facets": [{"name": "pages", "question": "{value}?", "prompt": "Long?", "asked": True, "variants": False}],
            "attributes": [{"facet": "pages", "value": "150 to 200", "phrase": "", "asked": False}],
            "edges": {"pages": [150, 200, 300]},
        }
        old.writestr("catalog.json", json.dumps(curation))
        old.writestr("items.csv", new.read("items.csv"))

    command("import_catalog", "copy", tmp_path / "old.zip")

    assert texts("pages", "copy") == ["up to 149 pages", "200 to 299 pages", "300 or more pages"]


def test_serving_reuses_a_trained_graphs_arrays_and_reads_the_numbers_that_an_old_one_lacks(load):
    load(items=sheet(price=range(30), brand="ab" * 15))
    catalog = Catalog.named("shop")
    trained = structure.whole(catalog)
    first_format = replace(Graph.of(trained.graph.links, trained.graph.facets), ranges=trained.graph.ranges)

    unchanged = structure.updated(catalog, trained, catalog.generation).graph
    upgraded = structure.updated(catalog, trained._replace(graph=first_format), catalog.generation).graph

    assert unchanged.links is trained.graph.links
    assert unchanged.numbers is trained.graph.numbers
    assert sorted(upgraded.numbers[0]) == list(range(30))
    assert (upgraded.links != trained.graph.links).nnz == 0
