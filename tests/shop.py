"""A small shop whose right answers are known, and ways to drive it as its users do."""

import io
import itertools
import re

from django.core.management import call_command
from django.test import Client

from conversations.catalog.models import Catalog, Rating
from conversations.catalog.revising import Revision
from conversations.dialogue.models import Conversation
from conversations.dialogue.storage import StoredConversation
from conversations.jobs import runner
from conversations.jobs.models import Job, Status

PASSWORD = "a long test password"
KINDS, BRANDS = ("Tent", "Stove", "Boots", "Lamp"), ("Acme", "Borea", "Cirrus")
FEATURES = ("light", "rugged", "compact", "waterproof")

# Every kind, brand and set of features once: 192 items. Item n has the features of the bits of n % 16.
PRODUCTS = {
    f"p{number}": {"kind": [kind], "brand": [brand], "feature": [f for at, f in enumerate(FEATURES) if bits >> at & 1]}
    for number, (kind, brand, bits) in enumerate(itertools.product(KINDS, BRANDS, range(16)))
}
ITEMS = "id,title,url,kind,brand,feature\n" + "".join(
    f"{key},{has['brand'][0]} {has['kind'][0]} {key},https://shop.example/{key},"
    + ",".join("|".join(values) for values in has.values())
    + "\n"
    for key, has in PRODUCTS.items()
)
# User n buys only things of kind n % 4.
RATINGS = "user,item,rating\n" + "".join(
    f"u{user},p{48 * (user % 4) + (user + 5 * step) % 48},{4 + step % 2}\n" for user in range(24) for step in range(8)
)


def command(*arguments):
    out = io.StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=io.StringIO())
    return out.getvalue()


def import_files(folder, slug, *options, **contents):
    arguments = []
    for kind, content in contents.items():
        path = folder / f"{kind}.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        arguments += [f"--{kind}", path]
    return command("import_catalog", slug, *arguments, *options)


def train(slug, *options):
    command("train", slug, *options)
    return Catalog.named(slug)


def work():
    """Runs the queued jobs here. tests/live has those with a real worker."""
    while queued := Job.objects.filter(status=Status.QUEUED).last():
        runner.run(runner.claim(queued.pk))


def contents(slug="shop"):
    """What readers see of a catalogue: its items by id, and its ratings by user and item."""
    catalog = Catalog.named(slug)
    revision = Revision(catalog)
    rows = Rating.objects.current(catalog).values_list(
        "profile__external_id", "item__external_id", "value", "reaction", "timestamp"
    )
    ratings = {(user, item): tuple(rest) for user, item, *rest in rows}
    assert len(ratings) == len(rows)
    oldest_first = sorted(revision.before, key=revision.item_ids.get)  # a database gives rows in any order
    return {key: revision.before[key] for key in oldest_first if revision.holds(key)}, ratings


class Api:
    def __init__(self, key):
        self.client = Client(headers={"Authorization": f"Api-Key {key}"})

    def __call__(self, method, path, body=None, status=200):
        send = getattr(self.client, method.lower())
        response = send(f"/api/v1/{path}", body, content_type="application/json")
        assert response.status_code == status, response.content
        return response.json() if response.content else None

    def start(self, **body):
        return self("POST", "catalogs/shop/conversations/", body, 201)

    def act(self, conversation, action, status=200, **body):
        return self("POST", f"conversations/{conversation['id']}/{action}/", body, status)

    def read(self, conversation):
        return self("GET", f"conversations/{conversation['id']}/")

    def answer(self, conversation, status=200, **reply):
        return self.act(conversation, "answers", status, turn=conversation["turn"]["number"], **reply)

    def look_for(self, item, conversation):
        """Answers truthfully until there is a list."""
        while conversation["turn"]["kind"] != "list":
            options = conversation["turn"]["attributes"]
            chosen = [option["id"] for option in options if option["value"] in PRODUCTS[item][option["facet"]]]
            conversation = self.answer(conversation, chosen=chosen)
        return conversation

    def results(self, conversation, limit=10):
        return self("GET", f"conversations/{conversation['id']}/recommendations/?limit={limit}")["results"]

    def ids(self, conversation, limit=10):
        return [result["id"] for result in self.results(conversation, limit)]

    def attribute(self, value):
        return self("GET", f"catalogs/shop/attributes/?search={value}")["results"][0]["id"]


def transcript_of(conversation_id=None):
    """Of the only conversation, if none is named."""
    return StoredConversation.load(conversation_id or Conversation.objects.get().pk).transcript


def begin(client, slug="shop", **fields):
    """Starts a conversation on the site, and returns its address."""
    response = client.post(f"/c/{slug}/", fields)
    assert response.status_code == 302, response.content
    return response.url


def open_turn(client, url):
    return int(re.search(r'data-turn="(\d+)"', client.get(url).text)[1])


def listed_items(client, url):
    """Skips to the list, and returns its items' primary keys."""
    page = client.post(f"{url}list/", follow=True).text
    return list(map(int, re.findall(r'id="title-(\d+)"', page)))
