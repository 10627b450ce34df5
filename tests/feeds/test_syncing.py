import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from conversations.feeds import syncing
from conversations.feeds.models import Source
from conversations.jobs.models import Job
from tests.feeds.shop import SECRET, boots, product, xml
from tests.shop import contents, work

PAGE = "/admin/catalogs/shop/feed/"


def fetch():
    Source.objects.update(due_at=timezone.now())
    syncing.fetch_due()
    work()
    return Source.objects.get()


def follow(admin, shop):
    admin.post(PAGE, {"new_address": shop.address, "hours": 1, "hide_missing": "on", "hide_sold_out": "on"})
    return fetch()


@pytest.fixture
def source(load, admin, shop):
    load(items=boots())
    return follow(admin, shop)


def test_an_unchanged_file_is_only_noted(source, shop):
    syncing.fetch_due()
    assert len(shop.requests) == 1

    with CaptureQueriesContext(connection) as queries:
        assert fetch().fresh_at > source.fresh_at
    writes = [query["sql"].split()[:2] for query in queries if query["sql"].startswith(("INSERT", "UPDATE", "DELETE"))]
    assert set(map(tuple, writes)) == {("UPDATE", '"feeds_source"')}


@pytest.mark.parametrize(
    ("feed", "doubt"),
    [
        (boots(3), "would hide 7 of the 10"),
        (xml(product(number, price="1 USD") for number in range(10)), "other facts of 10 of 10"),
    ],
    ids=["hiding", "changing"],
)
def test_an_implausible_file_waits_until_it_is_accepted(source, shop, admin, feed, doubt):
    before = contents()
    shop.publish(feed)
    stale, held = fetch(), fetch()

    assert contents() == before
    assert held.fresh_at == source.fresh_at
    for page in (PAGE, "/admin/"):
        assert doubt in admin.get(page).text
        assert SECRET not in admin.get(page).text
    assert SECRET not in str(list(Job.objects.values()))
    assert 'rfcr_source_failing{catalog="shop"} 1' in admin.get("/metrics").text
    admin.post(f"{PAGE}accept/{stale.job_id}/")
    work()
    assert contents() == before

    shop.publish(b"")
    admin.post(f"{PAGE}accept/{held.job_id}/")
    work()
    assert contents() != before
    assert "In step" in admin.get(PAGE).text


def test_a_sheet_keeps_its_mapping_and_one_that_stops_mid_line_is_held(load, admin, shop):
    load("--map", "cost=price", items="id,title,cost\na,Jam,3\nb,Tea,25\n")
    shop.publish(b"id,title,cost\na,Jam,4\nb,Tea,25\n")
    assert not follow(admin, shop).problem

    shop.publish(b"id,title,cost\na,Jam,4\nb,Tea,2")
    assert "may be cut short" in fetch().problem
    assert {key: dict(content.numbers)["price"] for key, content in contents()[0].items()} == {"a": 4, "b": 25}
