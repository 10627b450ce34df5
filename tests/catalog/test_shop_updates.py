"""A shop's file with only some columns or rows changes only what it says."""

import pytest
from django.core.management import CommandError

from conversations.catalog import editing
from conversations.catalog.importing import shops
from conversations.catalog.importing.tables import read_table
from conversations.catalog.models import Catalog, Facet, Listing
from conversations.catalog.records import ItemRecord
from tests.shop import command, contents

SHOPIFY = """\
Handle,Title,Body (HTML),Vendor,Type,Tags,Published,Option1 Name,Option1 Value,Variant Inventory Tracker,\
Variant Inventory Qty,Variant Inventory Policy,Variant Price,Image Src,Status
cape,Cape,<p>Swirls.</p>,Weft,Capes,wool,true,Size,S,shopify,2,deny,50,https://img.example/cape.jpg,active
cape,,,,,,,,L,shopify,1,deny,60,,
belt,Belt,Holds.,Hide,Belts,gift,true,Title,Default Title,shopify,0,deny,20,,active
sash,Sash,Soon.,Weft,Belts,gift,true,Color,Plum,shopify,3,deny,30,,draft
"""
INVENTORY = "Handle,Title,Option1 Name,Option1 Value,SKU,Location,Available,On hand\n"
WOO_HEADER = (
    "ID,Type,SKU,Name,Published,Visibility in catalog,Short description,Description,In stock?,Sale price,"
    "Regular price,Categories,Images,Parent,Attribute 1 name,Attribute 1 value(s)\n"
)
WOO_ROWS = """\
1,variable,pot,Pot,1,visible,Deep.,Very deep.,1,,,Kitchen,https://img.example/pot.jpg,,Size,"S, L"
2,variation,,Pot - S,1,visible,,,1,,10,,,pot,Size,S
3,variation,,Pot - L,1,visible,,,1,,14,,,pot,Size,L
4,simple,lid,Lid,-1,visible,Flat.,,1,,3,Kitchen,,,,
"""
WOO = WOO_HEADER + WOO_ROWS


def seen(key=None):
    """What visitors could learn of each item, apart from its range of prices."""
    items = {
        key: content._asdict()
        | {"shop_facts": None, "numbers": None, "price": dict(content.numbers).get("price")}
        | {"attributes": {pair for pair in content.attributes if pair[0] != "price"}}
        for key, content in contents()[0].items()
    }
    return items[key] if key else items


def values(key, facet):
    return sorted(value for name, value in seen(key)["attributes"] if name == facet)


def changed(before, **changes):
    return {key: item | changes.get(f"_{key}" if key.isdigit() else key, {}) for key, item in before.items()}


def test_shopify_prices_change_nothing_else(load):
    load("--hide-sold-out", items=SHOPIFY)
    before = seen()

    load(items="Handle,Title,Option1 Name,Option1 Value,Variant Price\nsash,Sash,Color,Plum,33\nbelt,Belt,,,21\n")

    assert seen() == changed(before, sash={"price": 33}, belt={"price": 21})


def test_woocommerce_prices_change_nothing_else(load):
    load(items=WOO)
    before = seen()

    load(items="ID,Type,Name,Regular price,Parent\n4,simple,Lid,4,\n")

    assert seen() == changed(before, _4={"price": 4})


def test_one_variants_row_leaves_the_others(load):
    load(items=SHOPIFY)
    before = seen()

    report = load(items="Handle,Option1 Value,Variant Price\ncape,L,70\n")
    assert seen() == before
    assert "lacks some variants of “cape”" in report
    load(items="Handle,Option1 Value,Variant Price\ncape,S,80\n")
    assert seen() == changed(before, cape={"price": 70})


def test_a_variation_needs_no_parent_in_the_file(load):
    load(items=WOO)
    before = seen()

    load(items="ID,Type,Regular price\n2,variation,19\n")

    assert seen() == changed(before, _1={"price": 14})


def test_a_price_that_could_be_any_variants_is_refused(load):
    load(items=SHOPIFY)

    with pytest.raises(CommandError, match="line 2: the product has several such variants"):
        load(items="Handle,Variant Price\ncape,5\n")


def test_an_inventory_changes_only_stock(load):
    load("--hide-sold-out", items=SHOPIFY)
    before = seen()
    rows = "belt,Belt,Title,Default Title,,Barn,not stocked,not stocked\nbelt,Belt,Title,Default Title,,Loft,4,4\n"
    rows += "cape,Cape,Size,S,,Loft,0,1\ncape,Cape,Size,L,,Loft,0,0\n"

    load("--hide-sold-out", items=INVENTORY + rows)

    assert seen() == changed(before, belt={"availability": "shown"}, cape={"availability": "sold-out"})


def test_no_quantity_changes_no_stock(load):
    load("--hide-sold-out", items=SHOPIFY)
    before = seen()

    load("--hide-sold-out", items=SHOPIFY.replace("Variant Inventory Qty", "Variant Grams"))

    assert seen() == before
    assert before["belt"]["availability"] == "sold-out"


def test_one_column_that_hides_does_not_speak_for_the_other(load):
    load(items=SHOPIFY)

    load(items="Handle,Option1 Name,Published\nsash,Color,true\n")
    assert seen("sash")["availability"] == "hidden"
    load(items="Handle,Option1 Name,Status\nsash,Color,active\n")
    assert seen("sash")["availability"] == "shown"


def test_an_admins_edit_outlasts_a_file_that_is_silent_on_it(load):
    load(items=SHOPIFY)
    editing.upsert_items(Catalog.named("shop"), [ItemRecord("sash", numbers={"price": 9}, values={"brand": ["Own"]})])

    load(items=INVENTORY + "sash,Sash,Color,Plum,,Loft,1,1\n")

    assert (seen("sash")["price"], values("sash", "brand")) == (9, ["Own"])


def test_a_whole_export_drops_the_variants_and_options_that_are_gone(load):
    load(items=SHOPIFY)
    rows = SHOPIFY.replace("Color,Plum", "Title,Default Title").replace("cape,,,,,,,,L,shopify,1,deny,60,,\n", "")

    assert "were taken off “Cape”" in load(items=rows)
    assert (values("sash", "color"), values("cape", "size")) == ([], ["S"])


def test_woocommerce_drops_the_variations_that_their_product_no_longer_offers(load):
    load(items=WOO)

    load(items="".join(row for row in WOO.replace('"S, L"', "L").splitlines(True) if "Pot - S" not in row))

    assert (seen("1")["price"], values("1", "size")) == (14, ["L"])


def test_items_whose_variants_were_not_remembered_lose_nothing(load):
    load("--hide-sold-out", items=SHOPIFY)
    Listing.objects.update(shop_facts="")
    before = seen()

    report = load(items="Handle,Option1 Name,Option1 Value,Variant Price\ncape,Size,L,70\nsash,Color,Plum,31\n")
    assert seen() == changed(before, sash={"price": 31})
    assert "may lack some variants of “Cape”" in report
    load(items=SHOPIFY.replace("draft", "active"))
    assert seen("sash")["availability"] == "shown"


def test_a_skipped_row_of_a_variant_leaves_it(load):
    load(items=SHOPIFY)

    load("--skip-bad-rows", "--hide-missing", items=SHOPIFY.replace("1,deny,60,,", "1,deny,6,0,,x"))

    assert values("cape", "size") == ["L", "S"]


def test_a_few_rows_do_not_bring_back_the_opening_that_all_share(load):
    rows = [f"p{n},P{n},We ship daily. Item {n}.,5\n" for n in range(24)]
    load(items="Handle,Title,Body (HTML),Variant Price\n" + "".join(rows))

    load(items="Handle,Title,Body (HTML),Variant Price\n" + rows[3])

    assert seen("p3")["description"] == "Item 3."


@pytest.mark.parametrize(("header", "shop"), [("Handle,Tags,Status", "Shopify"), ("ID,Published", "WooCommerce")])
def test_columns_that_could_be_anyones_are_the_shops_that_the_catalogue_came_from(header, shop):
    table = read_table("a.csv", f"{header}\nx,y\n".encode(), ())

    assert (shops.recognise(table), shops.recognise(table, shop).name) == (None, shop)


@pytest.mark.parametrize(
    "header",
    [
        WOO_HEADER.replace("catalog", "catalogue"),
        "ID,Typ,Artikelnummer,Name,Veröffentlicht,Sichtbarkeit im Katalog,Kurzbeschreibung,Beschreibung,Vorrätig?,"
        "Angebotspreis,Regulärer Preis,Kategorien,Bilder,Übergeordnetes Produkt,Attribut 1 Name,Attribut 1 Wert(e)\n",
    ],
    ids=["British", "German"],
)
def test_woocommerce_in_other_languages(load, header):
    rows = WOO_ROWS.replace("Lid,-1,visible", "Lid,1,hidden")

    load(items=header + rows)

    assert [(item["price"], item["availability"]) for item in seen().values()] == [(10, "shown"), (3, "hidden")]
    assert values("1", "size") == ["L", "S"]


def test_a_whole_woocommerce_export_is_read_in_any_language(load):
    header = ["ID", *(f"sarake {a}{b}" for a in "abcdefgh" for b in "abcde")][:40]
    header[4] = "Name"
    header += ["Ominaisuus 1 nimi", "Ominaisuus 1 arvot", "Ominaisuus 1 näkyy", "Ominaisuus 1 yleinen"]
    row = "{},{},,,{},{},0,visible,,,,,taxable,,1,,,0,0,,,,,1,,,{},Tee,,,,,,{},,,,,,0,Koko,{},1,0"
    rows = [(1, "variable", "Purkki", 1, "", "", "S"), (2, "variation", "S", 1, 8, "id:1", "S")]
    rows += [(3, "simple", "Luonnos", -1, 5, "", "")]

    load(items="\n".join([",".join(header), *(row.format(*cells) for cells in rows)]))

    assert [(item["price"], item["availability"]) for item in seen().values()] == [(8, "shown"), (5, "hidden")]
    assert seen("1")["attributes"] == {("category", "Tee"), ("koko", "S")}


def test_some_columns_in_an_unknown_language_are_refused(load):
    with pytest.raises(CommandError, match=r"WooCommerce export in a language that isn't understood.*'Näkyvyys'"):
        load(items="ID,Tyyppi,Name,Julkaistu,Näkyvyys,Hinta\n1,simple,Tee,-1,visible,5\n")


@pytest.mark.parametrize("published", ["2", "'-1", "-1.0", "\N{MINUS SIGN}1"])
def test_a_draft_or_a_product_that_awaits_review_is_hidden(load, published):
    load(items=WOO.replace("Lid,-1", f"Lid,{published}"))

    assert seen("4")["availability"] == "hidden"


def test_meta_columns_may_differ_by_an_underscore(load):
    report = load(items="ID,Type,Name,Regular price,Parent,Meta: cost,Meta: _cost\n1,simple,Pot,5,,2,field_1\n")

    assert seen("1")["attributes"] == set()
    assert "Meta columns were left out" in report


def test_shortcodes_are_no_part_of_a_description(load):
    load(items=WOO.replace("Flat.", "[row][col span=6]Flat [new] lid.[/col][/row][ux_gap]"))

    assert seen("4")["description"] == "Flat [new] lid."


@pytest.mark.parametrize("spell", [str, str.upper])
def test_shopifys_category_and_standard_metafields_are_facets(load, spell):
    colour = spell("Colour (product.metafields.shopify.color-pattern)")
    report = load(
        items=f"Title,URL handle,Product category,Option1 name,Price,{colour},"
        "Margin (product.metafields.custom.margin)\nRug,rug,Home > Rugs,Title,9,teal; sand,high\n"
    )

    assert seen("rug")["attributes"] == {
        ("category", "Home"),
        ("category", "Rugs"),
        ("color", "teal"),
        ("color", "sand"),
    }
    assert "were left out: “Margin”" in report


@pytest.mark.parametrize(
    ("items", "address", "link"),
    [
        (SHOPIFY, "https://a.example/pages/about?ref=x", "https://a.example/products/cape"),
        (SHOPIFY, "https://a.example/en-gb/collections/all", "https://a.example/en-gb/products/cape"),
        (WOO, "https://a.example/store/product-category/pots/#top", "https://a.example/store/?p=1"),
    ],
    ids=["a page", "a market", "a folder"],
)
def test_any_page_of_a_shop_will_do_as_its_address(load, items, address, link):
    load("--shop-url", address, items=items)

    assert next(iter(seen().values()))["url"] == link


def test_links_follow_the_shops_address(load):
    load(items=SHOPIFY)
    catalog = Catalog.named("shop")
    editing.upsert_items(catalog, [ItemRecord("belt", url="https://else.example/belt"), ItemRecord("own", "Own")])

    for address in ("https://a.example", "https://b.example/"):
        editing.change_shop_address(catalog, address)

    urls = {key: item["url"] for key, item in seen().items()}
    assert urls == {"belt": "https://else.example/belt", "own": ""} | {
        key: f"https://b.example/products/{key}" for key in ("cape", "sash")
    }


def test_a_deleted_facet_stays_out_of_a_shops_items_until_it_is_restored(load):
    load(items=SHOPIFY)
    catalog, brand = Catalog.named("shop"), Facet.objects.get(name="brand")
    editing.delete_facet(catalog, brand)

    assert "Deleted facets were left out: “brand”" in load(items=SHOPIFY)
    assert values("cape", "brand") == []
    editing.restore_facet(catalog, brand)
    load(items=SHOPIFY)
    assert values("cape", "brand") == ["Weft"]


def test_an_export_keeps_the_variants(load, tmp_path):
    load(items=SHOPIFY)

    command("export_catalog", "shop", tmp_path / "shop.zip")
    command("import_catalog", "copy", tmp_path / "shop.zip")

    assert contents("copy") == contents("shop")
