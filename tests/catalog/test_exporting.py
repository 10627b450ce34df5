"""A catalogue exports to files that import to the same catalogue."""

import zipfile

import pytest

from conversations.catalog import editing, ratings
from conversations.catalog.models import Attribute, Catalog, Facet, Item
from tests.shop import ITEMS, command, contents


def test_an_export_imports_to_the_same_catalogue(load, tmp_path):
    rows = "".join(
        f'{n},"=SUM(A1), no. {n}",{n * 3.5},{1960 + n},{"yes" if n == 3 else "no"},-dash|x{n % 3}\n' for n in range(30)
    )
    load(items="id,title,price,year,hidden,tag\n" + rows, ratings="user,item,rating\n@u,1,-2.5\nv,2,\n")
    catalog = Catalog.named("shop")
    ratings.rate(catalog, "w", [ratings.Verdict(Item.objects.get(external_id="4").pk, reaction="dislike")])
    editing.withhold(catalog, Item.objects.get(external_id="5"), True)
    editing.allow_asking(catalog, Attribute.objects.get(value="x1"), False)
    Facet.objects.filter(name="tag").update(question="Fancy {value}?")
    catalog.change(questions=7)

    command("export_catalog", "shop", tmp_path / "shop.zip")
    command("import_catalog", "copy", tmp_path / "shop.zip")
    command("export_catalog", "copy", tmp_path / "copy.zip")

    assert contents("copy") == contents("shop")
    with zipfile.ZipFile(tmp_path / "shop.zip") as first, zipfile.ZipFile(tmp_path / "copy.zip") as second:
        assert first.read("catalog.json") == second.read("catalog.json")
        assert b'"\'=SUM(A1), no. 0"' in first.read("items.csv")


def test_an_export_keeps_why_each_item_is_hidden(load, tmp_path):
    load(items="id,title\n1,a\n2,b\n3,c\n")
    load("--hide-missing", "--hide-sold-out", items="id,stock,hidden\n1,5,yes\n2,0,no\n")
    command("export_catalog", "shop", tmp_path / "shop.zip")

    assert "0 changed, 3 unchanged" in command("import_catalog", "shop", tmp_path / "shop.zip")
    command("import_catalog", "copy", tmp_path / "shop.zip")
    assert [item.availability for item in contents("copy")[0].values()] == ["hidden", "sold-out", "missing"]


@pytest.mark.parametrize(("options", "name"), [([], "Shop"), (["--name=Copy"], "Copy")])
def test_an_export_names_only_a_catalogue_that_was_given_no_name(load, tmp_path, options, name):
    load(items=ITEMS)
    command("export_catalog", "shop", tmp_path / "shop.zip")

    command("import_catalog", "copy", tmp_path / "shop.zip", *options)

    assert Catalog.named("copy").name == name
