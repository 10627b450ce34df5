"""Long tails are asked by their groups, and the owner merges and splits."""

import zipfile

import pytest
from django.core.management import CommandError

from conversations.accounts.models import ApiKey
from conversations.catalog import editing, likeness
from conversations.catalog.models import Attribute, Catalog, Facet, Item
from conversations.catalog.records import ItemRecord
from tests.shop import Api, command, contents, train

MOTORS = [
    f"Volta {line} {series}{number} 250W"
    for line, series in (("Drive City", "C"), ("Drive Trail", "T"), ("Cargo", "K"))
    for number in range(100, 112)
]
BIKES = "id,title,Motor\n" + "".join(f"{n},Bike {n},{MOTORS[n % 36]}\n" for n in range(72))
SNACKS = "id,title,nuts\n1,A,cashews\n2,B,cashews\n3,C,cashew nuts\n4,D,almonds\n5,E,Almond\n6,F,pecans\n"


def values(key, facet, slug="shop"):
    return [value for name, value in contents(slug)[0][key].attributes if name == facet]


def page(facet):
    return f"/admin/catalogs/shop/questions/{Facet.objects.get(name=facet).pk}/merge/"


def test_a_long_tail_is_asked_by_its_groups_and_typed_by_its_exact_values(load):
    load("--publish", items=BIKES)
    api = Api(ApiKey.issue(train("shop")))

    turn = api.start(question_style="choice")["turn"]
    assert "motor" in turn["text"]
    assert {option["label"] for option in turn["attributes"]} <= {"Volta Drive", "Volta Cargo"}
    assert values("0", "motor") == [MOTORS[0]]
    assert any(MOTORS[3] in wish["label"] for wish in api.start(text=MOTORS[3])["wishes"])


def test_numbered_columns_are_one_question(load):
    load(items="id,title,grape_1,grape_2\n1,A,Merlot,Syrah\n2,B,Syrah,\n")
    load(items="id,grape_2\n1,Malbec\n")

    assert [facet.name for facet in Facet.objects.filter(asked=True)] == ["grape (grouped)"]
    assert values("1", "grape (grouped)") == ["Malbec", "Merlot"]


def test_only_words_that_mean_something_make_groups():
    places = {f"{side} {land}": 2 for land in ("Peru", "Java", "Laos") for side in ["North", "South", "East", "West"]}
    people = {f"{first} {last}": 2 for first in ("Ann", "Ben", "Cyd", "Dov") for last in "ABCDEFGHIJ"}
    farms = dict.fromkeys(people, 1)

    assert set(likeness.shared_terms(places | farms | {"Peru": 3, "Java": 3, "Laos": 3})) == {"Peru", "Java", "Laos"}
    assert likeness.shared_terms(people) == []


def test_signs_and_decimal_points_are_no_matter_of_spelling():
    counts = dict.fromkeys(["1.5", "15", "-30°", "+30°", "C++", "C#", "Glass", "Glas", "Hand-made", "handmade"], 1)

    assert likeness.spellings(counts) == [["Hand-made", "handmade"]]


def test_merges_are_offered_and_outlast_imports_the_api_and_an_export(load, admin, tmp_path):
    load(items=SNACKS)
    assert admin.get(page("nuts")).context["spellings"] == [["Almond", "almonds"], ["cashews", "cashew nuts"]]

    admin.post(page("nuts"), {"value": ["cashews", "cashew nuts"]})
    load(items=SNACKS + "7,G,Cashew Nuts\n")
    editing.upsert_items(Catalog.named("shop"), [ItemRecord("6", values={"nuts": ["cashew nuts"]})])
    command("export_catalog", "shop", tmp_path / "shop.zip")
    command("import_catalog", "copy", tmp_path / "shop.zip")
    assert contents("copy") == contents()
    load(slug="copy", items="id,title,nuts\n8,H,cashew nuts\n")

    assert [values(key, "nuts (grouped)", "copy") for key in "13678"] == [["cashews"]] * 5
    assert values("3", "nuts", "copy") == ["cashew nuts"]
    assert [facet.name for facet in Facet.objects.filter(asked=True)] == ["nuts (grouped)"] * 2


def test_an_export_with_a_damaged_grouping_is_refused(load, tmp_path):
    load(items=BIKES)
    command("export_catalog", "shop", tmp_path / "shop.zip")
    with zipfile.ZipFile(tmp_path / "shop.zip") as good, zipfile.ZipFile(tmp_path / "bad.zip", "w") as bad:
        for name in good.namelist():
            bad.writestr(name, good.read(name).replace(b'"Volta Cargo"', b"7"))

    with pytest.raises(CommandError, match="damaged"):
        command("import_catalog", "copy", tmp_path / "bad.zip")


def test_the_owner_groups_takes_out_and_splits(load, admin):
    load(items=BIKES)

    def after(**fields):
        admin.post(page("motor"), fields)
        return [values(key, "motor (grouped)") for key in ("0", "1")]

    assert after(term="city") == [["Volta Drive", "city"]] * 2
    assert after(split="Volta Drive") == [["city"]] * 2
    assert after(value="city", into="For town") == [["For town"]] * 2
    assert after(apart=MOTORS[0]) == [[MOTORS[0]], ["For town"]]
    assert after(split="For town") == [[MOTORS[0]], ["city"]]


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"value": "pecans"}, "Tick two or more"),
        ({"term": "!"}, "Write one to 6 words"),
        ({"value": ["pecans", "almonds"], "into": "n/a"}, "stands for a missing value"),
        ({"value": ["pecans", "almonds"], "into": "x" * 301}, "at most 300 characters"),
        ({"term": "walnut"}, "would change nothing"),
    ],
)
def test_a_merge_that_makes_no_sense_is_refused(load, admin, fields, error):
    load(items=SNACKS)

    assert error in admin.post(page("nuts"), fields, follow=True).text
    assert Facet.objects.count() == 1


def test_a_merge_keeps_an_open_conversation_and_what_was_decided_about_other_values(load, admin):
    load("--publish", items=SNACKS)
    Attribute.objects.filter(value="pecans").update(asked=False)
    api = Api(ApiKey.issue(train("shop")))
    conversation = api.start(wanted=[Attribute.objects.get(value="cashew nuts").pk])

    admin.post(page("nuts"), {"value": ["cashews", "cashew nuts"]})

    results = api.client.get(f"/api/v1/conversations/{conversation['id']}/recommendations/").json()["results"]
    assert (results[0]["title"], results[0]["misses"]) == ("C", [])
    assert not Attribute.objects.get(facet__name="nuts (grouped)", value="pecans").asked


def test_groups_follow_corrections_and_renamed_columns_and_can_be_deleted(load):
    load(items=BIKES)
    catalog, cargo = Catalog.named("shop"), Attribute.objects.get(value="Volta Cargo")
    editing.correct(catalog, Item.objects.get(external_id="0"), cargo, True)
    load(items=BIKES.replace("Motor", "Engine"))
    assert values("0", "motor (grouped)") == ["Volta Cargo", "Volta Drive"]
    assert not Facet.objects.get(name="engine").asked

    editing.delete_facet(catalog, cargo.facet)
    load(items=BIKES.replace("Motor", "Engine"))

    assert [(facet.name, facet.asked) for facet in Facet.objects.current(catalog)] == [("engine", True)]


def test_deleting_a_facet_deletes_its_groups(load):
    load(items=BIKES)
    editing.delete_facet(Catalog.named("shop"), Facet.objects.get(name="motor"))

    assert not Facet.objects.current(Catalog.named("shop")).exists()
