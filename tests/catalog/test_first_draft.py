"""What a sheet or a shop's export becomes when nobody changes its mapping."""

import random

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from conversations.catalog.models import Attribute, Catalog, Facet
from tests.shop import contents

RANDOM = random.Random(4)
PRICES = [RANDOM.randrange(20, 900) + 0.5 for _ in range(120)]


def sheet(rows=120, **columns):
    cells = zip(range(rows), *(list(values) * rows for values in columns.values()), strict=False)
    lines = (f"{n}\tT{n}\t" + "\t".join(map(str, row)) for n, *row in cells)
    return "\n".join(["\t".join(["id", "title", *columns]), *lines])


def asked():
    return set(Facet.objects.current(Catalog.named("shop")).filter(asked=True).values_list("name", flat=True))


@pytest.mark.parametrize(
    ("cells", "role"),
    [
        ([f"0{RANDOM.randrange(10**8, 10**9)}" for _ in range(120)], "ignore"),
        (RANDOM.sample(range(1, 121), 120), "ignore"),
        ([round(price * RANDOM.uniform(0.4, 0.6), 2) for price in PRICES], "ignore"),
        ([int(RANDOM.lognormvariate(4, 2.5)) for _ in range(120)], "popularity"),
        ([0, 1, 1], "flag"),
        ([f"Eine Reise nach Ort{n}" if n % 6 else "Ein kurzer Roman" for n in range(120)], "text"),
        (["Ames, Jo; Birk, Al", "Cole, Di", "Cole, Di", "Dunn, Ed", "Birk, Al", *["Eyre, Flo"] * 7], "names"),
        ([RANDOM.randrange(5, 400) for _ in range(120)], "ranges"),
        ([RANDOM.randrange(8000, 190_000) for _ in range(120)], "ranges"),
    ],
    ids=["codes", "ranks", "costs", "counts", "flags", "subtitles", "people", "lengths", "mileages"],
)
def test_a_column_is_judged_by_its_cells_whatever_it_is_called(load, cells, role):
    load(items=sheet(price=PRICES, Spalte=cells))

    assert Catalog.named("shop").column_roles["spalte"] == role
    assert ("spalte" in asked()) == (role in ("flag", "names", "ranges"))


def test_a_later_file_of_noughts_and_ones_does_not_make_a_count_a_flag(load):
    load(items=sheet(9, doors=[0, 1, 2]))
    load(items=sheet(2, doors=[1, 0]))

    assert [contents()[0][key].attributes for key in "012"] == [(("doors", doors),) for doors in "102"]


def test_mixed_units_are_converted_to_the_one_that_the_catalogue_has(load):
    load(items=sheet(4, Weight=["500 g", "1,2 kg", "250g", "2 lb"]))
    load(items="id,title,Weight\n4,T4,3 kg\n")

    weights = [dict(contents()[0][key].numbers) for key in "01234"]
    assert weights == [{"weight in g": grams} for grams in (500, 1200, 250, 907.2, 3000)]


def test_cards_show_what_it_is_who_made_it_and_its_measurements(load):
    columns = {"Finish": ["matt", "gloss"], "Maker": "ABC", "KindName": ["city", "road"], "Weight": ["9kg", "12kg"]}
    load(items=sheet(**columns, Gears=range(1, 12), Battery=["400Wh", "500Wh"], Ride_time=[30, 45, 90]))

    shown = dict(Facet.objects.filter(shown=True).values_list("name", "unit"))
    assert shown == {"maker": "", "kindname": "", "weight in kg": "kg", "battery in wh": "Wh", "ride_time": "minutes"}


def test_internal_tags_are_not_asked_until_the_owner_says_so(load):
    products = (
        'Handle,Title,Tags,Option1 Name,Option1 Value,Variant Price\na,A,"aw24, _badge, Wool, 50cm",Size,50 cm,5\n'
    )
    load(items=products)
    tags = Attribute.objects.filter(facet__name="tag")
    assert [tag.value for tag in tags.filter(asked=True)] == ["Wool"]

    tags.filter(value="aw24").update(asked=True)
    load(items=products.replace("Wool", "Wool, ss25"))
    assert {tag.value for tag in tags.filter(asked=True)} == {"Wool", "aw24"}


def test_featured_products_of_woocommerce_are_boosted(load):
    header = "ID,Type,Name,Is featured?,Visibility in catalog,Regular price\n"
    load(items=header + "1,simple,Mug,1,visible,5\n2,simple,Cap,0,visible,6\n")

    assert [dict(item.numbers).get("featured") for item in contents()[0].values()] == [1, None]
    assert Facet.objects.values_list("merit", "asked", "shown").get(name="featured") == ("boost", False, False)


TEAS = [
    "Assam,Hill,India,black,4",
    "Assam,Vale,India,black,5",
    "Assam,Vale,India,smoked,5",
    "Sencha,Hill,Japan,green,6",
]


def teas(rows):
    return "\n".join(["name,garden,land,leaf,price", *rows])


def test_rows_that_share_a_name_get_the_same_ids_in_any_order(load):
    load(items=teas([*TEAS, TEAS[0]]))
    load(slug="other", items=teas(TEAS[::-1]))

    assert len(contents()[0]) == 4
    assert contents()[0] == contents("other")[0]
    assert "Sencha" in contents()[0]
    load(slug="mirrored", items="\n".join(",".join(row.split(",")[::-1]) for row in teas(TEAS).split()))
    assert contents("mirrored")[0] == contents()[0]


def test_namesakes_keep_their_ids_when_their_rows_change(load):
    def ids():
        return {(content.title, content.attributes): key for key, content in contents()[0].items()}

    load(items=teas(TEAS))
    before = ids()

    load(items=teas(["Sencha,Moor,China,white,9", *(row + ".5" for row in TEAS[::-1])]))
    load(items=teas(["Assam,Vale,India,smoked,7"]))

    assert before.items() < ids().items()
    assert sorted(dict(item.numbers)["price"] for item in contents()[0].values()) == [4.5, 5.5, 6.5, 7, 9]


@pytest.mark.parametrize("update", ["name,price\nAssam,8\n", "name,garden,land,price\nAssam,Vale,India,8\n"])
def test_a_row_that_could_be_either_of_two_namesakes_is_bad(load, update):
    load(items=teas(TEAS))
    before = contents()

    printed = load("--skip-bad-rows", "--hide-missing", items=update + update.split()[1].replace("Assam", "Sencha"))

    assert "several items are called 'Assam', and the row doesn't show which" in printed
    assert all(contents()[0][key] == item for key, item in before[0].items() if key != "Sencha")


def test_a_row_with_no_id_is_known_by_its_title_unless_its_id_was_lost(load):
    rows = "id,title,leaf,land\n1,Assam,black,India\n,Sencha,green,Japan\n"
    load(items=rows)
    load(items=rows.replace("green", "roasted"))
    assert set(contents()[0]) == {"1", "Sencha"}

    printed = load("--skip-bad-rows", items=rows.replace("1,", ",") + ",Total,,\n")
    assert printed.count("the id is empty") == 2
    assert set(contents()[0]) == {"1", "Sencha"}


def test_one_price_is_asked_about_and_cards_show_what_people_limit(load):
    highest, calories = [round(1.4 * price) + 3 for price in PRICES], [RANDOM.randrange(90, 900) for _ in PRICES]
    report = load(items=sheet(price=PRICES, max_price=highest, calories=calories))

    assert asked() == {"price", "calories"}
    assert set(Facet.objects.filter(shown=True).values_list("name", flat=True)) == {"price", "calories"}
    assert "Only one price is asked about" in report


def test_the_title_that_is_guessed_tells_items_apart(admin):
    rows = "".join(f"\n{n},{('Alfa', 'Bora')[n % 2]},{100 + n},Model {n}" for n in range(30))
    upload = {"name": "Cars", "bundle": SimpleUploadedFile("cars.csv", f"row,maker,power,model{rows}".encode())}
    [(reading, _)] = admin.post("/admin/new/", upload, follow=True).context["form"].files_shown()

    assert (reading.mapping.column_of("id"), reading.mapping.column_of("title")) == ("row", "model")
