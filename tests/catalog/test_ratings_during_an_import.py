"""What people do while an import runs is not undone by its file."""

import pytest
from django.core.management import CommandError

from conversations.accounts.models import ApiKey, User
from conversations.catalog import ratings
from conversations.catalog.importing import rating_changes
from conversations.catalog.models import Catalog, Item, Profile, Rating
from conversations.catalog.staging import Staging
from conversations.dialogue import people
from conversations.jobs import queue
from conversations.jobs.attempt import Attempt
from conversations.jobs.models import Job
from tests.shop import PASSWORD, Api, contents

ITEMS = "id,title,kind\n" + "".join(f"p{number},Thing {number},k{number % 2}\n" for number in range(6))
HEADER = "user,item,rating,timestamp\n"
RATINGS = "catalogs/shop/ratings/"
MOMENTS = ["reading", "planned", "storing", "stored"]


@pytest.fixture
def during_import(monkeypatch):
    """Calls a function once, at a moment of the next import."""

    def arrange(moment, action):
        owner, name, is_due = {
            "reading": (Attempt, "report", lambda *given: True),
            "planned": (Staging, "write_items", lambda *given: True),
            "storing": (rating_changes, "_as_rows", lambda *given: True),
            "stored": (Staging, "replaces", lambda staging, model, ids: model is Rating),
        }[moment]
        original, pending = getattr(owner, name), [action]

        def interrupted(*given):
            if pending and is_due(*given):
                pending.pop()()
            return original(*given)

        monkeypatch.setattr(owner, name, interrupted)

    return arrange


@pytest.fixture
def small_api(load):
    """For a small catalogue that is not trained."""
    load(items=ITEMS, ratings=HEADER + "ann,p0,1,100\nann,p1,1,100\nbob,p0,2,100\n")
    return Api(ApiKey.issue(Catalog.named("shop")))


def ratings_of(user):
    return {item: rating for (who, item), rating in contents()[1].items() if who == user}


@pytest.mark.parametrize("moment", MOMENTS)
def test_a_posted_rating_meets_the_file_by_the_usual_rule(small_api, load, during_import, moment):
    posted = [
        {"user": "ann", "item": "p0", "rating": 5, "timestamp": 300},
        {"user": "ann", "item": "p2", "rating": 5, "timestamp": 150},
        {"user": "ann", "item": "p3", "timestamp": 300},
        {"user": "ann", "item": "p4", "rating": 5, "timestamp": 300},
        {"user": "new", "item": "p0", "reaction": "dislike", "timestamp": 300},
    ]
    during_import(moment, lambda: small_api("POST", RATINGS, {"ratings": posted}))

    load(ratings=HEADER + "ann,p0,3,200\nann,p1,3,200\nann,p2,3,200\nann,p3,3,200\nann,p4,3,\nnew,p0,3,200\n")

    from_file, later = (3, "", 200), (5, "", 300)
    assert ratings_of("ann") == {"p0": later, "p1": from_file, "p2": from_file, "p3": from_file, "p4": later}
    assert ratings_of("new") == {"p0": (None, "dislike", 300)}
    assert Rating.objects.count() == 7


def test_a_dislike_stands_and_one_that_is_taken_back_leaves_the_file_its_say(api, load, during_import):
    conversation = api.start(user="u0")

    def react():
        for item, reaction in (("p100", "dislike"), ("p101", "dislike"), ("p101", None)):
            api.act(conversation, "feedback", item=item, reaction=reaction)

    during_import("stored", react)
    load(ratings=HEADER + "u0,p100,5,200\nu0,p101,4,200\n")

    assert (ratings_of("u0")["p100"][:2], ratings_of("u0")["p101"]) == ((None, "dislike"), (4, "", 200))


@pytest.mark.parametrize("moment", MOMENTS)
def test_a_deleted_rating_stays_deleted(small_api, load, during_import, moment):
    during_import(moment, lambda: small_api("DELETE", f"{RATINGS}?user=ann&item=p0", status=204))

    load(ratings=HEADER + "ann,p0,3,200\nann,p1,3,200\n")

    assert ratings_of("ann") == {"p1": (3, "", 200)}


@pytest.mark.parametrize("moment", MOMENTS)
def test_erased_users_are_left_out(small_api, load, during_import, moment):
    def erase():
        for user in ("ann", "bob", "unseen"):
            small_api.client.delete(f"/api/v1/catalogs/shop/users/{user}/")
        small_api("POST", RATINGS, {"ratings": [{"user": "bob", "item": "p5", "rating": 1, "timestamp": 300}]})

    during_import(moment, erase)
    load(ratings=HEADER + "ann,p2,3,200\nbob,p2,3,200\nunseen,p2,3,200\ncy,p2,3,200\n")

    assert contents()[1] == {("bob", "p5"): (1, "", 300), ("cy", "p2"): (3, "", 200)}
    assert sorted(Profile.objects.values_list("external_id", flat=True)) == ["bob", "cy"]
    assert not Job.objects.first().notices.exists()


def test_an_import_succeeds_when_its_only_user_is_erased(small_api, load, during_import):
    during_import("planned", lambda: small_api("DELETE", "catalogs/shop/users/ann/", status=204))

    load(ratings=HEADER + "ann,p2,3,200\n")

    assert list(contents()[1]) == [("bob", "p0")]


@pytest.mark.parametrize("moment", MOMENTS)
def test_a_guest_who_signs_in_takes_their_rows_of_the_file_along(small_api, load, during_import, moment):
    member = User.objects.create_user("cy", PASSWORD)
    dislike = ratings.Verdict(Item.objects.get(external_id="p0").pk, None, "dislike", 300)
    ratings.rate(Catalog.named("shop"), "guest", [dislike])
    during_import(moment, lambda: people.adopt("guest", member))

    load(ratings=HEADER + f"{member.visitor},p0,5,200\nguest,p1,4,200\n")

    assert ratings_of(member.visitor) == {"p0": (None, "dislike", 300), "p1": (4, "", 200)}
    assert not Profile.objects.filter(external_id="guest").exists()


def test_a_cancelled_import_keeps_no_note_of_who_was_erased(small_api, load, during_import):
    during_import("stored", lambda: (people.erase("ann"), queue.cancel(Job.objects.first())))

    with pytest.raises(CommandError, match="cancelled"):
        load(ratings=HEADER + "ann,p2,3,200\n")

    assert not Job.objects.first().notices.exists()
