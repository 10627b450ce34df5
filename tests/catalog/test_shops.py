import pytest

from conversations.catalog.models import Catalog, Facet, Rating
from tests.shop import command, contents

SHOPIFY = """\
Handle,Title,Body (HTML),Vendor,Type,Tags,Published,Option1 Name,Option1 Value,Variant Inventory Tracker,\
Variant Inventory Qty,Variant Price,Image Src
coat,Coat,<p>Warm &amp; dry.</p><script>x</script><p>Yes.</p>,Acme,Coats,"coats, Sale",TRUE,Colour,Red,shopify,0,90.00,
coat,,,,,,,,Blue,shopify,2,80.00,https://img.example/coat.jpg
hat,Hat,,Acme,Hats,,true,Title,Default Title,shopify,0,10.00,
draft,Draft,,Acme,Hats,,false,Title,Default Title,,,12.00,
"""
WOOCOMMERCE = """\
ID,Type,SKU,Name,Published,Visibility in catalog,Sale price,Regular price,Categories,Parent,Attribute 1 name,\
Attribute 1 value(s)
1,variable,tee,Tee,1,visible,,,"Clothing > Tops, Bits\\, bobs",,Size,"S, M"
2,variation,,Tee - S,1,visible,15,20,,tee,Size,S
3,variation,,Tee - M,1,visible,,22,,id:1,Size,M
4,simple,,Secret,1,hidden,,5,Clothing,,,
5,simple,,Draft,-1,visible,,5,Clothing,,,
"""


def test_shopify(load):
    load("--shop-url", "https://shop.example/", "--hide-sold-out", items=SHOPIFY)

    coat, hat, draft = contents()[0].values()
    assert coat[:4] == (
        "Coat",
        "https://shop.example/products/coat",
        "https://img.example/coat.jpg",
        "Warm & dry. Yes.",
    )
    assert {"Acme", "Blue", "Sale", "Coats"} == {value for facet, value in coat.attributes if facet != "price"}
    assert coat.numbers == (("price", 80),)
    assert [item.availability for item in (coat, hat, draft)] == ["shown", "sold-out", "hidden"]
    assert Facet.objects.get(name="color").variants


def test_woocommerce(load):
    load("--shop-url", "https://shop.example", items=WOOCOMMERCE)

    tee, secret, draft = contents()[0].values()
    assert (tee.url, tee.numbers) == ("https://shop.example/?p=1", (("price", 15),))
    assert {value for facet, value in tee.attributes if facet != "price"} == {
        "Clothing",
        "Tops",
        "Bits, bobs",
        "S",
        "M",
    }
    assert (secret.availability, draft.availability) == ("hidden", "hidden")


@pytest.mark.parametrize(
    ("name", "products", "hidden"), [("shopify-snow", 278, 1), ("shopify-bicycles", 284, 58), ("woocommerce", 15, 1)]
)
def test_published_shop_exports(db, published_data, name, products, hidden):
    report = command("import_catalog", "shop", published_data("shops") / f"{name}.csv")

    assert f"Items: {products} added" in report
    assert f"Hidden items: {hidden}\n" in report


def test_published_book_crossing_in_its_original_form(db, published_data):
    folder = published_data("book-crossing")
    files = "--items", folder / "BX-Books.csv", "--ratings", folder / "raw-ratings-slice.csv"

    report = command("import_catalog", "shop", *files, "--ratings-columns=user,item,rating", "--skip-bad-rows")

    assert "Items: 18,185 added" in report
    assert "Skipped rows: 21,765" in report
    assert Rating.objects.current(Catalog.named("shop")).count() == 39_268 - 21_765
    assert not Rating.objects.filter(value=0).exists()


def test_published_anime(db, published_data):
    command("import_catalog", "shop", "--items", published_data("anime") / "anime_info.dat")

    items = contents()[0]
    assert {("genre", "Romance"), ("genre", "School"), ("type", "Movie")} < set(items["1723"].attributes)
    assert not any("&#039;" in item.title or "&amp;" in item.title for item in items.values())


def offer(key):
    item = contents()[0][key]
    return dict(item.numbers)["price"], [value for facet, value in item.attributes if facet in ("color", "size")]


def test_sold_out_variants_give_neither_price_nor_options_when_hidden(load):
    cheap_and_gone = SHOPIFY.replace("0,90.00", "0,9.00")

    load(items=cheap_and_gone)
    assert offer("coat") == (9, ["Blue", "Red"])
    load("--hide-sold-out", items=cheap_and_gone)
    assert offer("coat") == (80, ["Blue"])


def test_a_product_loses_an_option_that_it_no_longer_has(load):
    load(items=SHOPIFY.replace("true,Title,Default Title", "true,Color,Green"))
    load(items=SHOPIFY)

    assert offer("hat") == (10, [])


@pytest.mark.parametrize(
    ("published", "sale", "expected"),
    [
        (1, "2020-01-01 0:00:00,2099-01-01 23:59:59", (15, ["M", "S"])),
        (1, ",2020-01-31", (20, ["M", "S"])),
        (1, "2099-01-01,", (20, ["M", "S"])),
        (0, ",", (22, ["M"])),
    ],
)
def test_woocommerce_offers_only_what_can_be_bought_today(load, published, sale, expected):
    header, *rows = WOOCOMMERCE.replace("Tee - S,1", f"Tee - S,{published}").splitlines()
    dated = [f"{row},{sale if 'Tee - S' in row else ','}" for row in rows]

    load(items="\n".join([f"{header},Date sale price starts,Date sale price ends", *dated]))

    assert offer("1") == expected


def test_woocommerce_options_need_not_be_numbered_from_one(load):
    load(items=WOOCOMMERCE.replace("Attribute 1", "Attribute 2"))

    assert offer("1") == (15, ["M", "S"])
