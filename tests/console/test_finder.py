"""Shaping a finder: the owner's questions, the likeliest ones, cards and warnings."""

import io
import json
import re
import zipfile
from html import unescape

import numpy as np
import pytest

from conversations.catalog import shaping
from conversations.catalog.models import Attribute, Catalog, Facet, Item, OwnQuestion
from conversations.console.finder import flaws, rehearsal
from conversations.console.finder.forms import Menu
from conversations.dialogue.models import Conversation
from conversations.sample import loading
from conversations.training.learned import Learned
from tests import shop

FINDER = "/admin/catalogs/shop/finder/"
NEW = f"{FINDER}questions/new/"
HTMX = {"HX-Request": "true"}
# Item n costs 10 + n, and the tents are the first 48.
PRICED = "".join(f"{row},{9 + n if n else 'price'}\n" for n, row in enumerate(shop.ITEMS.splitlines()))
PRICE = Menu.number_key("price")


@pytest.fixture
def catalog(load, monkeypatch):
    monkeypatch.setattr(rehearsal, "VISITORS", 4)
    load("--publish", items=PRICED)
    return shop.train("shop")


def form(*answers, **fields):
    answers = answers or (answer("A festival", "kind:Tent"), answer("The hills", "kind:Boots", "feature:rugged"))
    given = {"text": "Where to?", "placement": "first", "single": "on", "save": ""}
    given |= {"answers-TOTAL_FORMS": len(answers), "answers-INITIAL_FORMS": 0}
    given |= {f"answers-{n}-{name}": value for n, one in enumerate(answers) for name, value in one.items()}
    return {name: value for name, value in (given | fields).items() if value is not None}


def answer(label, *values, **fields):
    return {"label": label, "attributes": [*(Menu.value_key(*value.split(":")) for value in values), ""]} | fields


def counts(page):
    return [int(count) for count in re.findall(r"Fits (?:all )?(\d+)", page.text)]


def likeliest(admin):
    return list(map(unescape, re.findall(r'id="likely-\d+">(.*?)<', admin.get(FINDER).text)))


def warnings(admin):
    return " ".join(flaw.text for flaw in admin.get(FINDER).context["flaws"])


def saved(admin, *answers, **fields):
    assert admin.post(NEW, form(*answers, **fields)).url == FINDER
    return OwnQuestion.objects.order_by("pk").last()


def test_counts_follow_the_form_and_only_save_saves(admin, catalog):
    draft = form(answer("", "kind:Tent", **{f"at_most{PRICE}": 19}), answer("Lit", words="a lamp by Acme"), answer(""))

    for page in (admin.post(NEW, draft, headers=HTMX), admin.post(NEW, form() | draft | {"save": []})):
        assert counts(page) == [10, 16, 192]
        assert "up to 19" in page.text
        assert "required." not in page.text
    assert counts(admin.post(NEW, form(save=None, more=""))) == [48, 24, 192]
    assert "Tent or Lamp" in admin.post(NEW, form(answer("", "kind:Tent", "kind:Lamp")), headers=HTMX).text
    assert not OwnQuestion.objects.exists()


def test_a_saved_question_is_asked_and_can_be_edited(admin, catalog, client):
    cheap = answer("<Cheap>", picture="https://shop.example/a.png", **{f"at_most{PRICE}": 19.5})
    question = saved(admin, cheap, answer("Boots", "kind:Boots"), answer(""), help="Think <ahead>.")
    page, editor = client.get(shop.begin(client)).text, f"{FINDER}questions/{question.pk}/"
    assert all(part in page for part in ("Where to?", "&lt;Cheap&gt;", "Think &lt;ahead&gt;.", "shop.example/a.png"))
    assert counts(admin.get(editor)) == [10, 48]
    assert "<Cheap>" not in admin.get(editor).text + admin.get(FINDER).text

    three = (cheap | {"DELETE": "on"}, answer("Boots", "kind:Boots", ORDER=2), answer("Tents", "kind:Tent", ORDER=1))
    admin.post(editor, form(*three, **{"answers-INITIAL_FORMS": 2}))

    assert [(one.label, one.attributes) for one in question.answers.all()] == [
        ("Tents", [["kind", "Tent"]]),
        ("Boots", [["kind", "Boots"]]),
    ]
    admin.post(f"{editor}delete/")
    assert "Where to?" not in client.get(shop.begin(client)).text


def test_bad_input_is_explained(admin, catalog):
    fine, first = answer("Fine"), saved(admin, text="First?")
    cases = {
        "at least 2 answers": form(fine),
        "8 answers at most": form(*(answer(f"A{n}") for n in range(9))),
        "worded the same": form(fine, answer("fine")),
        "is required": form(fine, answer("", "kind:Tent")),
        "this question already": form(text="First?"),
        "valid URL": form(fine, answer("B", picture="javascript:alert(1)")),
        "is less than": form(fine, answer("B", **{f"at_least{PRICE}": 9, f"at_most{PRICE}": 1})),
        "Enter a number": form(fine, answer("B", **{f"at_most{PRICE}": "nan"})),
        "no longer in the catalogue": form(fine, answer("B", "kind:Sofa")),
        "Null characters": form(fine, answer("B", words="a\0b")),
        "needs at least": form(**{"answers-TOTAL_FORMS": "many"}),
    }
    for cause, given in cases.items():
        assert cause in admin.post(NEW, given).text
        assert admin.post(NEW, given | {"save": [], "more": ""}, headers=HTMX).status_code == 200
    assert OwnQuestion.objects.get() == first
    assert admin.post(f"{FINDER}facets/{Facet.objects.first().pk}/", {"when": "later"}).status_code == 400

    OwnQuestion.objects.bulk_create(OwnQuestion(catalog=catalog, text=n) for n in range(shaping.MOST_QUESTIONS - 1))
    assert "can have 10 questions" in admin.post(NEW, form()).text


def test_the_likeliest_questions_follow_the_owner_and_store_no_conversation(admin, catalog):
    brand, kind = (f"{FINDER}facets/{Facet.objects.get(name=name).pk}/" for name in ("brand", "kind"))
    admin.post(brand, {"when": "first"})
    assert "brand" in likeliest(admin)[0]

    saved(admin)
    later = saved(admin, answer("Yes", "feature:light"), answer("No"), text="Far?", placement="always")
    admin.post(f"{FINDER}questions/{later.pk}/move/", {"to": "first"})
    for facet in (brand, kind):
        admin.post(facet, {"when": "never"})

    assert likeliest(admin)[:2] == ["Far?", "Where to?"]
    assert not any("brand" in text for text in likeliest(admin))
    assert "A festival (48)" in admin.get(FINDER).text  # its facet need not be asked
    assert not Conversation.objects.exists()


def test_ticks_change_the_card(admin, catalog):
    def card(*names):
        shown = list(Facet.objects.filter(name__in=names).values_list("pk", flat=True))
        return re.findall(r'class="kind">(.*?)<', admin.post(f"{FINDER}cards/", {"shown": shown}, headers=HTMX).text)

    brand, kind, _ = re.search(r"<h3>(.*?)</h3>", admin.get(FINDER).text)[1].split()
    assert (card("kind"), card("brand"), card()) == ([kind], [brand], [])
    assert Facet.objects.get(shown=True).name == "price"


def test_the_trial_is_the_finder_itself_and_only_this_site_may_frame_it(admin, catalog):
    catalog.change(published=False)
    saved(admin)
    admin.handler.enforce_csrf_checks = True
    url = admin.get(f"{FINDER}trial/").url
    page = admin.get(url)
    assert "Where to?" in page.text
    assert "frame-ancestors 'self'" in page["Content-Security-Policy"]
    assert admin.get(f"{FINDER}trial/").url == url

    assert admin.post(f"{url}list/").status_code == 403
    token = re.search(r'csrfmiddlewaretoken" value="(\w+)"', page.text)[1]
    assert admin.post(f"{url}list/", {"csrfmiddlewaretoken": token}, follow=True).text.count('id="title-') == 10

    assert admin.get(f"{FINDER}trial/").url != url
    assert set(Conversation.objects.values_list("origin", flat=True)) == {"trial"}


def test_warnings_about_the_owners_questions(admin, catalog):
    assert not warnings(admin)
    question = saved(admin, answer("Dear tents", "kind:Tent", **{f"at_least{PRICE}": 100}), answer("Lit", "kind:Lamp"))
    Item.objects.filter(external_id__in=[f"p{n}" for n in range(144, 192)]).update(withheld=True)
    catalog.change(question_style="yes_no", questions=0)

    for part in ("“Dear tents” to “Where to?” fits no item", "names “kind: Lamp”", "“Yes or no”", "gets 0 at most"):
        assert part in warnings(admin)
    assert "No item on offer has “kind: Lamp”" in admin.get(f"{FINDER}questions/{question.pk}/").text


def test_warnings_about_items_that_no_answer_reaches(admin, catalog, load):
    load(items="id,title\nx,Mystery box\n")
    Facet.objects.filter(name__in=["price", "feature"]).update(asked=False)
    catalog.change()

    assert "No answer leads to 1 item," in warnings(admin)
    assert "bring 72 items into a first list: up to 16 items are alike" in warnings(admin)
    assert "Mystery box" in admin.get(FINDER).text


def test_a_warning_about_what_people_cannot_answer(admin, catalog, monkeypatch):
    light, acme, borea, tent = (Attribute.objects.get(value=name).pk for name in ("light", "Acme", "Borea", "Tent"))
    rows = [[0, light, 20, 12, 3], [0, acme, 10, 9, 0], [0, borea, 50, 0, 0], [0, tent, 3, 3, 0]]
    load, learned = flaws.files.load, Learned(60, np.empty(0, int), np.array(rows))
    monkeypatch.setattr(flaws.files, "load", lambda version, kind: learned if kind is Learned else load(version, kind))

    assert re.findall(r"about “(.*?)”: (\d+)%", warnings(admin)) == [("feature", "75"), ("brand: Acme", "90")]


def test_an_untrained_catalogue_offers_training(admin, load):
    load(items=shop.ITEMS)

    assert "isn’t trained yet" in admin.get(FINDER).text
    assert admin.get(NEW).status_code == 409
    admin.post("/admin/catalogs/shop/training/start/")
    assert "being made" in admin.get(FINDER).text


def test_it_all_survives_imports_and_travels_in_the_export(admin, catalog, load, tmp_path):
    saved(admin, answer("Cheap", words="light", **{f"at_most{PRICE}": 19}), answer("Boots", "kind:Boots"))
    brand, acme = Facet.objects.get(name="brand"), Attribute.objects.get(value="Acme")
    page = admin.get(address := f"/admin/catalogs/shop/questions/{brand.pk}/?from=finder")
    fields = {name: value for name, value in page.context["form"].initial.items() if value}
    assert admin.post(address, fields | {"help": "All good.", "placement": "always"}).url == FINDER
    admin.post(f"/admin/catalogs/shop/questions/attributes/{acme.pk}/", {"picture": "shop.example/a.png"})
    load(items=PRICED.replace("Acme Tent", "Acme Dome"))
    shape = shaping.described(catalog)
    assert shape["facets"] == [{"name": "brand", "help": "All good.", "placement": "always"}]
    assert shape["pictures"] == [{"facet": "brand", "value": "Acme", "picture": "https://shop.example/a.png"}]

    shop.command("export_catalog", "shop", path := tmp_path / "shop.zip")
    for _ in range(2):
        shop.command("import_catalog", "copy", path)

    assert shaping.described(Catalog.named("copy")) == shape
    assert shape["questions"][0]["answers"][0]["limits"] == [{"facet": "price", "at_most": 19}]

    def import_with(change):
        with zipfile.ZipFile(path) as old, zipfile.ZipFile(content := io.BytesIO(), "w") as new:
            described = json.loads(old.read("catalog.json"))
            change(described)
            for name in old.namelist():
                new.writestr(name, json.dumps(described) if name == "catalog.json" else old.read(name))
        (tmp_path / "changed.zip").write_bytes(content.getvalue())
        shop.command("import_catalog", "copy", tmp_path / "changed.zip")

    import_with(lambda described: described.pop("shape"))
    for damage in ({"picture": "javascript:1"}, {"limits": [{"facet": "price"}]}, {"attributes": [["kind", 1]]}):
        with pytest.raises(Exception, match=r"catalog\.json is damaged"):
            import_with(lambda given, damage=damage: given["shape"]["questions"][0]["answers"][0].update(damage))
    assert shaping.described(Catalog.named("copy")) == shape


def test_the_dashboard_counts_the_owners_questions(admin, catalog, api):
    question = saved(admin, answer("Dear tents", "kind:Tent", **{f"at_least{PRICE}": 100}), answer("Any"))
    conversation = api.start()
    api.answer(conversation, chosen=[conversation["turn"]["attributes"][0]["id"]])
    api.answer(api.start(), answer="unsure")

    def row(name):
        page = admin.get("/dashboard/catalogs/shop/questions/")
        assert "Dear tents" in page.text  # as unmet demand
        return next([cell.value for cell in row[1:5]] for row in page.context["table"].rows if row[0].text == name)

    assert row("Where to?") == [2, 0.5, 0, 0.5]
    shaping.delete_question(question)
    assert row("A deleted question of the owner’s") == [2, 0.5, 0, 0.5]


def test_the_sample_shop_is_well_shaped(admin, client):
    Catalog.objects.create(slug="sample", name="Films")

    [bikes] = loading.load_sample()

    page = admin.get(f"/admin/catalogs/{bikes.slug}/finder/")
    assert page.context["flaws"] == []
    assert page.context["rehearsal"].questions[0].example.text == "What will you use it for?"
    assert {*loading.shop.FACETS} <= {*Facet.objects.values_list("name", flat=True)}
    for example in bikes.examples.splitlines():
        assert len(shop.listed_items(client, shop.begin(client, bikes.slug, example=example))) >= 3
    assert loading.load_sample() == []
