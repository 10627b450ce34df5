import pytest
from django.urls import reverse

from conversations.accounts.models import ApiKey
from conversations.catalog import topics
from conversations.catalog.models import Catalog, Item, Topic
from conversations.serving.served import served_model
from conversations.text.reading import texts_of
from engine.rfcr_plus.opinions import Opinions
from engine.rfcr_plus.strategy import RfcrPlus
from tests import shop
from tests.teas import ITEMS, TEAS

SAY_SMOKY = {tea.id for tea in TEAS if "smoky" in tea.description}
SMOKY = {tea.id for tea in TEAS if tea.flavour == "smoky"}


def having(value, slug="shop"):
    return {key for key, content in shop.contents(slug)[0].items() if ("topic", value) in content.attributes}


@pytest.fixture
def teas(load):
    load("--publish", items=ITEMS)
    return shop.train("shop")


@pytest.fixture
def press(admin):
    def press(action, topic=None, **fields):
        address = reverse(f"console:{action}", args=["shop", *([topic.pk] if topic else [])])
        page = admin.post(address, fields, follow=True)
        shop.work()
        return page

    return press


@pytest.fixture
def smoky(load, press):
    """The only topic of a shop that was first trained without descriptions."""
    load("--publish", items="id,title\nt0,Tea t0\n")
    shop.train("shop")
    load(items=ITEMS)
    assert not topics.in_use(shop.train("shop"))
    press("add-topics", name="smoky")
    return Topic.objects.get()


def test_the_first_training_adopts_topics_and_asks_about_them(teas):
    adopted = [str(topic) for topic in topics.in_use(teas)]
    assert len({tea.flavour for tea in TEAS if any(name in tea.description for name in adopted)}) == 4
    turn = shop.Api(ApiKey.issue(teas)).start()["turn"]
    assert {option["facet"] for option in turn["attributes"]} == {"topic"}


def test_a_catalogue_without_prose_adopts_none(catalog):
    assert not Topic.objects.exists()


def test_a_catalogue_that_asks_an_opinion_already_adopts_none(load):
    load("--publish", items=ITEMS.replace("id,title,pack,", "id,title,mood,"))
    assert not topics.in_use(shop.train("shop"))


def test_a_removed_topic_stays_removed(teas, press, load, tmp_path):
    for topic in topics.in_use(teas):
        press("remove-topic", topic)
    load(items=ITEMS)
    assert not topics.in_use(shop.train("shop"))
    assert all(facet != "topic" for content in shop.contents()[0].values() for facet, _ in content.attributes)
    shop.command("export_catalog", "shop", tmp_path / "shop.zip")
    shop.command("import_catalog", "copy", tmp_path / "shop.zip")
    assert not topics.in_use(shop.train("copy"))


def test_a_named_topic_is_labelled_and_the_model_doubts_its_labels(smoky, admin):
    assert SAY_SMOKY <= having("smoky") <= SMOKY
    served = served_model(Catalog.named("shop"))
    without, with_ = served.model(RfcrPlus)[Opinions].usual[served.attribute_rows[smoky.attribute_id]]
    assert 0.02 < without < 0.5 < with_ < 0.98
    page = admin.get(reverse("console:topics", args=["shop"]))
    assert f"{len(having('smoky'))} items" in page.text
    assert len(page.context["doubtful"]) == 5


def test_marks_and_labels_outlast_an_import_and_reach_new_items(smoky, press, load):
    press("mark-topic", smoky, item=Item.objects.get(external_id="t0").pk, answer="no")
    load(items=ITEMS + 'new,Lapsang,Tin,"It tastes of smoky, campfire, ash."\n')
    shop.work()
    assert "t0" not in having("smoky")
    assert {"new", "t20"} <= having("smoky")


def test_topics_and_marks_travel_in_an_export(smoky, press, tmp_path):
    press("mark-topic", smoky, item=Item.objects.get(external_id="t100").pk, answer="yes")
    press("rename-topic", smoky, name="Like a bonfire")
    shop.command("export_catalog", "shop", tmp_path / "shop.zip")
    shop.command("import_catalog", "copy", tmp_path / "shop.zip")
    copy = shop.train("copy")
    shop.work()
    [topic] = topics.in_use(copy)
    assert (topic.words, topic.is_labelled, topic.attribute.marks.filter(corrected=True).count()) == ("smoky", True, 1)
    assert having("Like a bonfire", "copy") == having("Like a bonfire") > {"t100"}


def test_an_inferred_label_is_shown_as_such_until_it_is_marked(smoky, press, admin):
    api, item = shop.Api(ApiKey.issue(Catalog.named("shop"))), Item.objects.get(external_id="t0")

    def on_its_card():
        conversation = api.act(api.start(), "wishes", wanted=[smoky.attribute_id])
        [result] = (one for one in api.results(conversation, 50) if one["id"] == "t0")
        return [match["text"] for match in result["matches"]]

    assert on_its_card() == ["probably smoky"]
    assert "Probably: inferred" in admin.get(reverse("console:item", args=["shop", item.pk])).text
    assert "Yes: your mark" in press("mark-topic", smoky, item=item.pk, answer="yes", **{"from": "item"}).text
    assert on_its_card() == ["smoky"]


def test_a_topic_is_neither_encoded_nor_a_field_of_the_item_form(smoky, admin):
    item = Item.objects.get(external_id="t0")
    assert "t0" in having("smoky")
    assert [text.values for text in texts_of(item.catalog, [item.pk])] == [["Tin"]]
    fields = admin.get(reverse("console:item", args=["shop", item.pk])).context["form"].fields
    assert [field.label for name, field in fields.items() if name.startswith("facet-")] == ["Pack"]


def test_bad_names_and_marks_are_refused(smoky, press):
    for name, cause in (("Smoky", "a topic already"), (" ?\0", "a few words"), ("x" * 61, "60 characters")):
        assert cause in press("add-topics", name=name).text
    for item in ("", "abc", "9" * 30):
        assert press("mark-topic", smoky, item=item, answer="yes").status_code == 404
    assert Topic.objects.count() == 1


def test_the_page_does_not_wait_for_proposals(smoky, admin):
    address = reverse("console:topics", args=["shop"])

    assert admin.get(address).context["proposals"] is None
    proposed = admin.get(f"{address}?proposals").context["proposals"]
    assert proposed
    assert admin.get(address).context["proposals"] == proposed
