"""Numbers as sheets write them, and the roles of columns that are never asked."""

import pytest

from conversations.catalog.models import Catalog, Facet
from tests.shop import command, contents

PROSE = "Sweet, bright, juicy. Lemon, cocoa, cedar and honey in the cup of number {}, with a long finish."


def sheet(columns):
    rows = zip(range(30), *(list(cells) * 30 for cells in columns.values()), strict=False)
    return "\n".join(["id;title;" + ";".join(columns), *(f"{n};T{n};" + ";".join(map(str, row)) for n, *row in rows)])


def settings(slug="shop"):
    facets = Facet.objects.current(Catalog.named(slug))
    return {facet.name: (facet.merit, facet.asked, facet.shown) for facet in facets}


@pytest.mark.parametrize(("name", "currency"), [("Price_euros", "€"), ("Price (£)", "£"), ("price in USD", "$")])
def test_a_price_may_be_named_with_its_currency(load, name, currency):
    load(items=sheet({name: [575, 898.94]}))

    assert (contents()[0]["1"].numbers, Catalog.named("shop").currency) == ((("price", 898.94),), currency)


def test_a_few_numbers_that_people_set_limits_on_are_numbers(load):
    columns = {"SSD": ["256GB", "512GB"], "Weight": ["1.37kg", "2kg"], "Min Age": [8, 12], "Size": [8, 9]}
    load(items=sheet(columns | {"Min Players": [1, 2], "Max Players": [4, 5], "Battery runtime": [5, 9]}))

    assert dict(Facet.objects.filter(kind="number").values_list("name", "limit")) == {
        "ssd in gb": "at_least",
        "weight in kg": "at_most",
        "min age": "at_most",
        "min players": "either",
        "max players": "either",
        "battery runtime": "at_least",
    }


@pytest.mark.parametrize(
    ("name", "cells", "stored"),
    [
        ("Play Time", [0, 30, 60], None),
        ("prep_time", [-1, 30, 60], None),
        ("Min Age", [0, 8, 12], None),
        ("average_rating", [0, 3.5, 4.2], None),
        ("Min Age", [0, 1, 3], 0),
        ("cook time", [0, 30, 60], 0),
        ("ratings_count", [0, 30, 60], 0),
        ("temperature rating", [-1, 5, 10], -1),
    ],
)
def test_a_number_that_stands_for_unknown_is_left_out(load, name, cells, stored):
    load(items=sheet({name: cells}))

    assert dict(contents()[0]["0"].numbers).get(name.lower()) == stored


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("vote_count", [5, 900], "popularity"),
        ("Owned Users", [5, 900], "popularity"),
        ("BGG Rank", range(1, 31), "popularity"),
        ("ratings", [5, 900], "popularity"),
        ("ratings", [3.5, 4.1], "quality"),
        ("vote_average", [6.5, 8], "quality"),
        ("Is featured?", ["yes", "no"], "boost"),
        ("owners", [1, 2], "values"),
        ("energy rating", range(1, 11), "ranges"),
        ("Complexity Average", range(1, 11), "ranges"),
        ("sales price", range(30), "ranges"),
        ("Internal remarks", map(PROSE.format, range(30)), "ignore"),
    ],
)
def test_the_proposed_role(load, name, cells, role):
    assert f"{name}={role}" in load("--dry-run", items=sheet({name: cells}))


def test_roles_set_a_facet_once_and_travel_in_an_export(load, tmp_path):
    items = sheet({"sold": range(30), "rating": [4, 4.5], "featured": ["yes", ""], "cpu": "ab", "depth": range(30)})
    load("--map", "cpu=fact", items=items)
    Facet.objects.filter(name="rating").update(asked=True)

    load("--map", "depth=fact", items=items)
    command("export_catalog", "shop", tmp_path / "shop.zip")
    command("import_catalog", "copy", tmp_path / "shop.zip")

    assert settings() == {
        "sold": ("popularity", False, False),
        "rating": ("quality", True, True),
        "featured": ("boost", False, False),
        "cpu": ("", False, True),
        "depth": ("", False, True),
    }
    assert (settings("copy"), contents("copy")) == (settings(), contents())
    assert contents()[0]["0"].numbers == (("depth", 0), ("featured", 1), ("rating", 4), ("sold", 0))


def test_each_text_column_replaces_only_its_part_of_the_description(load, tmp_path):
    def description(slug="shop"):
        return contents(slug)[0]["1"].description.split("\n\n")

    load(items="id;title;desc_1;desc_2;desc_3\n1;T;" + ";".join(map(PROSE.format, "abc")))
    assert description() == [PROSE.format(n) for n in "abc"]

    load(items="id,desc_2\n1,Second")
    load(items="id,desc_1\n1,First")
    assert description() == ["First", "Second", PROSE.format("c")]

    command("export_catalog", "shop", tmp_path / "shop.zip")
    command("import_catalog", "copy", tmp_path / "shop.zip")
    load("--map", "desc_3=text", slug="copy", items="id,desc_3\n1,Third")
    assert description("copy") == ["First", "Second", "Third"]

    load("--map", "desc_1=ignore", "--map", "desc_3=ignore", items="id,desc_1,desc_3\n1,x,y")
    assert description() == ["Second"]
