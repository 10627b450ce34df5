"""Deciding from a list: telling cards apart, comparing, seeing more, and sharing."""

import html
import re

import pytest
from django.test import Client

from conversations.catalog import editing
from conversations.catalog.models import Facet, Item
from conversations.catalog.presenting import Fact
from conversations.dialogue.comparing import for_cards
from tests.shop import begin, listed_items, transcript_of

pytestmark = pytest.mark.usefixtures("catalog")


def test_cards_that_would_look_alike_say_how_they_differ():
    def facts(**values):
        return [Fact(name, name, value, value, shown=name == "brand") for name, value in values.items()]

    items = [
        facts(brand="Apple", memory="8 GB", disk="256 GB", colour="grey", price="1"),
        facts(brand="Apple", memory="16 GB", disk="256 GB", colour="grey", price="2"),
        facts(brand="Apple", memory="16 GB", disk="512 GB", colour="grey", price="3"),
        facts(brand="Dell", memory="8 GB", disk="256 GB", colour="black", price="4"),
    ]

    chosen = for_cards(["MacBook Pro", "MacBook Pro", "Macbook Pro", "XPS"], items)

    assert [[fact.value for fact in card] for card in chosen] == [
        ["Apple", "8 GB"],
        ["Apple", "16 GB", "256 GB"],
        ["Apple", "16 GB", "512 GB"],
        ["Dell"],
    ]


def test_two_or_three_listed_items_are_compared(client, catalog):
    url = begin(client)
    listed = listed_items(client, url)
    unlisted = Item.objects.exclude(pk__in=listed).first().pk
    editing.allow_asking(catalog, Facet.objects.get(name="feature"), False)

    page = client.get(f"{url}compare/", {"item": [*listed[:2], unlisted]}).context

    assert [card.pk for card in page["cards"]] == listed[:2]
    assert {row.facet for row in page["rows"]} == {"kind", "brand"}  # what is neither asked nor shown stays private
    assert "Tick two or three" in client.get(f"{url}compare/", {"item": listed[:4]}, follow=True).text


def test_showing_more_keeps_the_list_and_counts_once(client):
    url = begin(client)
    first = listed_items(client, url)

    for _ in range(2):
        client.post(f"{url}more/", {"length": 20})
    longer = listed_items(client, url)
    client.post(f"{url}more/", {"length": 9999})

    assert (longer[:10], len(set(longer)), len(transcript_of().turn.items)) == (first, 20, 50)
    assert "Show more" not in client.get(url).text


def test_a_shared_link_shows_the_items_and_nothing_else(member, catalog, api):
    url = begin(member, wanted=[api.attribute("waterproof")], favourites=[Item.objects.get(external_id="p15").pk])
    page = member.post(f"{url}list/", follow=True).text
    link = html.unescape(re.search(r'id="sharing" value="http://testserver(.+?)"', page)[1])
    first, *others = transcript_of().turn.entries
    editing.withhold(catalog, Item.objects.get(pk=first.id), True)

    shared = Client().get(link)

    assert [card.title for card, _ in shared.context["picks"]] == [entry.title for entry in others]
    assert not any(secret in shared.text + link for secret in (url.split("/")[2], "waterproof", "p15<", "Because"))
    assert Client().get(link[:-3] + "x/").status_code == 404
    catalog.change(published=False)
    assert Client().get(link).status_code == 404
