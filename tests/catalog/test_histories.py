"""Order exports, and one person's export, through the command, the console and the API."""

import hmac

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from conversations.accounts.models import ApiKey
from conversations.catalog.customers import hashed
from conversations.catalog.importing.histories.diaries import HEADER_NAMES, entries_in
from conversations.catalog.importing.tables import read_table
from conversations.catalog.models import Catalog, Profile
from conversations.common.errors import RefusedError
from conversations.jobs.models import Job
from engine.text.titles import Titles, Work
from tests import shop

PRODUCTS = """Handle,Title,Option1 Name,Option1 Value,Variant SKU,Variant Price
mug,Dune mug,Colour,Red,M-R,9
mug,,,Grey,M-G,9
jug,Tall jug,Colour,Red,J-R,20
cup,Egg cup,Title,Default Title,,4
tray,Oak tray,Title,Default Title,T-1,30
"""
SHOPIFY = """\
Name,Email,Financial Status,Created at,Lineitem quantity,Lineitem name,Lineitem sku,Billing Name,Cancelled at
#1,Ann@Example.com,paid,2026-03-01 10:00:00 +0100,1,Renamed since,M-G,Ann Quill,
#1,,,,2,Tall jug - Red,,,
#1,,,,1,Egg cup,,,
#1,,,,1,Engraving for Quill,E-9,,
#2,bo@example.com,refunded,2026-03-02 10:00:00 +0100,1,Egg cup,,Bo Quill,
#2,bo@example.com,,,1,Oak tray,T-1,,
#3,bo@example.com,paid,2026-03-03 10:00:00 +0100,1,Egg cup,,Bo Quill,2026-03-04
#3,bo@example.com,,,1,Oak tray,T-1,,
#4,,paid,2026-03-05 10:00:00 +0100,1,Oak tray,T-1,Cy Quill,
"""
WOO = [
    """Order Number,Order Status,Order Date,First Name (Billing),Email (Billing),SKU,Item Name,Quantity (- Refund)
7,Completed,2026-03-01 10:00,Quill,ann@example.com,M-R,x,1
7,Completed,2026-03-01 10:00,Quill,ann@example.com,T-1,x,0
8,Cancelled,2026-03-01 10:00,Quill,ann@example.com,J-R,x,1
""",
    """order_id,order_date,status,billing_email,line_item_1,line_item_2
7,2026-03-01,wc-completed,ann@example.com,name:Dune mug - Red|sku:|quantity:1,
8,2026-03-01,wc-failed,ann@example.com,name:Tall jug|sku:J-R|quantity:1,name:Oak tray|quantity:1
""",
    """order_id,order_date,status,customer_email,Product Item 1 Name,Product Item 1 SKU,Product Item 2 Name
7,2026-03-01,processing,ann@example.com,x,M-R,
""",
]
FILMS = """id,title,url,genre
1,The Matrix (1999),https://www.imdb.com/title/tt0133093/,Action
2,Heat (1995),,Action
3,Heat (1986),,Drama
4,"Strada, La (1954)",,Drama
"""


def bought():
    return set(shop.contents()[1])


def test_shopify_orders_become_purchases(load):
    printed = load(items=PRODUCTS, ratings=SHOPIFY)
    assert bought() == {(hashed("ann@example.com"), item) for item in ("mug", "jug", "cup")}
    assert "cancelled, refunded or unpaid: 4" in printed
    assert "without an email: 1" in printed
    assert "E-9" in printed
    assert "Ratings: 0 added, 0 changed, 3 unchanged" in load(ratings=SHOPIFY)


@pytest.mark.parametrize("orders", WOO)
def test_woocommerce_orders_become_purchases(load, orders):
    load(items=PRODUCTS, ratings=orders)
    assert bought() == {(hashed("ann@example.com"), "mug")}


def test_no_name_or_email_is_stored_on_the_way_through_the_console(load, admin, settings):
    def stored():
        files = b"".join(path.read_bytes() for path in settings.MEDIA_ROOT.rglob("*") if path.is_file())
        return (files.decode() + str(list(Job.objects.values())) + str(list(Profile.objects.values()))).lower()

    load(items=PRODUCTS)
    orders = SHOPIFY.replace(" for Quill", "") + "#5,di@example.com,paid,2026-03-05,1,Oak tray,T-1,Quill, Di,Elm Road\n"
    file = SimpleUploadedFile("orders_export.csv", orders.encode())
    preview = admin.post("/admin/catalogs/shop/imports/", {"bundle": file}).url
    seen = stored() + admin.get(preview).text.lower()
    admin.post(preview, {"skip_bad_rows": "on"})
    shop.work()
    assert len(bought()) == 3
    assert Job.objects.first().details["bad_rows"] == [
        "orders.csv, line 11: the row can't be cut into the header's columns"
    ]
    assert not [word for word in ("quill", "ann@", "di@", "elm road") if word in seen + stored()]


def test_an_email_and_its_hash_reach_one_profile(load):
    load(items=PRODUCTS, ratings=SHOPIFY)
    api, key = shop.Api(ApiKey.issue(Catalog.named("shop"))), shop.command("email_key").strip()
    computed = "hmac-" + hmac.new(key.encode(), b"ann@example.com", "sha256").hexdigest()
    api("POST", "catalogs/shop/ratings/", {"ratings": [{"user": "ANN@example.com", "item": "tray"}]})
    assert len(api("GET", f"catalogs/shop/users/{computed}/")["ratings"]) == 4
    assert len(api("GET", "catalogs/shop/ratings/?user=ann@example.com")["results"]) == 4
    api("DELETE", "catalogs/shop/users/ann@example.com/", status=204)
    assert not Profile.objects.exists()


def test_orders_join_a_user_whose_id_is_their_email(load):
    load(items=PRODUCTS, ratings="user,item\nann@example.com,tray\n")
    load(ratings=SHOPIFY)
    assert {user for user, _ in bought()} == {"ann@example.com"}


def test_one_persons_imdb_export(load):
    export = """Const,Your Rating,Date Rated,Title,Title Type,Year
tt0133093,9,2024-01-01,Matrice,Movie,1999
tt0000002,6,2024-01-01,La Strada,Movie,1954
tt0000003,6,2024-01-01,Heat,TV Series,1995
"""
    with pytest.raises(CommandError, match="--user"):
        load(items=FILMS, ratings=export)
    assert "Doubtful, and left out (1)" in load("--user", "me", items=FILMS, ratings=export)
    assert {pair: rating[0] for pair, rating in shop.contents()[1].items()} == {("me", "1"): 4.5, ("me", "4"): 3}


def test_one_persons_goodreads_export(load):
    books = (
        "id,title,author\n0441172717,Dune,F. Herbert\nb,Emma,Jane Austen\nc,Home,Toni Morrison\nd,Sula,Toni Morrison\n"
    )
    export = """Book Id,Title,Author,ISBN,ISBN13,My Rating,Date Read,Date Added,Exclusive Shelf
1,Der Wüstenplanet,Frank Herbert,"=\"\"\"\"","=\"\"9780441172719\"\"",5,2024/01/02,2023/12/01,read
2,"Emma (Classics, #4)",Jane Austen,,,0,,2023/12/01,read
3,Home,Marilynne Robinson,,,4,,2023/12/01,read
4,Sula,Toni Morrison,,,0,,2023/12/01,to-read
"""
    load("--map", "author=values", items=books)
    load("--user", "me", ratings=export)
    assert {item: rating[0] for (_, item), rating in shop.contents()[1].items()} == {"0441172717": 5, "b": None}


def test_an_order_finds_a_name_whose_punctuation_wordpress_has_curled(load):
    products = PRODUCTS.replace("Dune mug", "Baker's mug")
    load(items=products, ratings="Order id,Billing email,Item name\n7,ann@example.com,Baker’s mug – Red\n")
    assert bought() == {(hashed("ann@example.com"), "mug")}


def test_a_history_that_a_spreadsheet_has_saved(load):
    export = "Const,Your Rating,Date Rated,Title,Year\ntt0133093,9,1/2/2024,,1999.0\ntt1,6.0,1/2/2024,Heat,1986.0\n"
    with pytest.raises(RefusedError, match="Upload it as it was exported"):
        entries_in(read_table("ratings.csv", export.encode(), HEADER_NAMES))
    with pytest.raises(CommandError, match="--dates"):
        load("--user", "me", items=FILMS, ratings=export)
    with pytest.raises(CommandError, match="line 4: the title is empty"):
        load("--user", "me", "--dates", "day-first", items=FILMS, ratings=export + ",5.0,,,\n")

    load("--user", "me", "--dates", "day-first", items=FILMS, ratings=export)
    assert shop.contents()[1] == {("me", "1"): (4.5, "", 1706745600), ("me", "3"): (3, "", 1706745600)}


def test_an_isbn_that_has_lost_its_zero(load):
    export = "Book Id,Title,Author,ISBN,My Rating\n1,Der Wüstenplanet,Frank Herbert,441172717,5\n"
    load("--user", "me", items="id,title\n0441172717,Dune\n", ratings=export)
    assert bought() == {("me", "0441172717")}


def test_one_persons_plain_file(load):
    load("--user", "me", items=FILMS, ratings="item,rating\n2,4\n")
    assert bought() == {("me", "2")}
    with pytest.raises(CommandError, match="not one person's"):
        load("--user", "me", ratings="user,item\nyou,2\n")


@pytest.mark.parametrize(
    ("work", "items", "is_sure"),
    [
        (Work("The Matrix (1999)"), [0], True),
        (Work("The Matrix", 2021), [], False),
        (Work("Heat", 1996), [1], True),
        (Work("The Heat", 1996), [1], False),
        (Work("Heat"), [1, 2], False),
        (Work("Heat", 1993), [1], False),
        (Work("Beauty", 2017), [3], False),
        (Work("Dune", 2021), [4], False),
        (Work("Star Wars: The Force Awakens", 2015), [5], True),
    ],
)
def test_a_match_is_sure_only_when_something_bears_it_out(work, items, is_sure):
    titles = ["Matrix, The (1999)", "Heat (1995)", "Heat (1986)", "Beauty and the Beast (2017)", "Dune"]
    titles.append("Star Wars: Episode VII - The Force Awakens (2015)")
    assert Titles(map(Work, titles)).match(work) == (items, is_sure)


@pytest.mark.parametrize("rows", ["", ",,,,1,Egg cup,,,\n,a@example.com,paid,,1,Nothing we sell,,,\n"])
def test_orders_with_nothing_usable_import_nothing(load, rows):
    load(items=PRODUCTS)
    with pytest.raises(CommandError, match="Nothing was imported"):
        load(ratings=SHOPIFY.splitlines(keepends=True)[0] + rows)
