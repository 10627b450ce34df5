import pytest

from conversations.catalog.models import Catalog, Item
from conversations.serving.served import served_model
from engine.text.words import stems_in


class Index:
    """The texts of the shop, as a version serves them now."""

    def __init__(self, version=None):
        self.served = served_model(Catalog.named("shop"), version=version)
        self.texts = self.served.graph.texts

    def mentioning(self, word):
        return {self._id(row) for row in self.texts.mentioning(stems_in(word)).nonzero()[0]}

    def closest_to(self, request):
        return self._id(self.texts.cosines(self.texts.encoder.vector(request)).argmax())

    def _id(self, row):
        return Item.objects.get(pk=self.served.id_index.item_ids[row]).external_id


@pytest.fixture
def index():
    return Index


@pytest.fixture
def put(api, django_capture_on_commit_callbacks):
    """Adds or changes an item through the API."""

    def put(item, **fields):
        with django_capture_on_commit_callbacks(execute=True):
            api("POST", "catalogs/shop/items/", {"items": [{"id": item} | fields]})

    return put
