"""Fifty visitors who converse and rate through the API, and note all that the site acknowledges."""

import random
import time
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from typing import Any

from benchmarks.site import Client, Site

VISITORS = 50
VISITORS_BEING_ERASED = 4
PATIENCE_SECONDS = 240
CATALOG = "/api/v1/catalogs/shop"
POSTED_GRADE = 7.0  # in no file

Pair = tuple[str, str]  # the ids of a user and an item
Said = tuple[float | None, str]  # a grade and a reaction


class Crowd:
    """A request that fails is noted, and tried again."""

    def __init__(self, site: Site, key: str) -> None:
        self._site, self._key = site, key
        self.answers: list[tuple[str, int, str]] = []
        self.ratings: dict[Pair, Said] = {}
        self.erased: list[str] = []
        self.failures: list[str] = []
        self.waits: list[float] = []
        self.rated_at: dict[Pair, float] = {}
        self.erased_at: list[float] = []
        self._leaving: str | None = None  # the user who is erased next

    def visit_during(self, events: Callable[[], None], conversations: int, pairs: Sequence[Pair]) -> int:
        """Holds at least so many conversations, and goes on until the events are over. Returns how many it held.

        Each conversation is by the user of one of the pairs, who rates its item.
        """
        unrated = [pair for pair in pairs if pair not in self.ratings]
        with ThreadPoolExecutor(VISITORS + 1) as pool:
            happening = pool.submit(events)

            def visitor(number: int) -> int:
                client, chance, held = Client(self._site, self._key), random.Random(number), 0
                while held < conversations / VISITORS or not happening.done():
                    user, item = unrated.pop()
                    if number < VISITORS_BEING_ERASED and (leaving := self._leaving):
                        self._converse_until_erased(client, leaving, item)
                    else:
                        self._converse(client, chance, user, item)
                        held += 1
                return held

            held = sum(pool.map(visitor, range(VISITORS)))
            happening.result()
        return held

    def erase(self, users: Sequence[str], until: Callable[[], bool]) -> None:
        """One after the other, each in the middle of their own traffic."""
        client = Client(self._site, self._key)
        for self._leaving in users:
            time.sleep(0.5)
            self.call(client, "DELETE", f"{CATALOG}/users/{self._leaving}/")
            self.erased.append(self._leaving)
            self.erased_at.append(time.time())
            if until():
                break
        self._leaving = None

    def call(self, client: Client, method: str, path: str, body: object = None, refusals: Collection[int] = ()) -> Any:
        """Returns the response's content, or None if its status is one of the refusals."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (started := time.monotonic()) < deadline:
            try:
                status, content = client.api(method, path, body)
            except (OSError, HTTPException) as error:
                client.connection.close()
                status, content = 0, type(error).__name__
            if status in refusals:
                return None
            if 200 <= status < 300:
                self.waits.append(time.monotonic() - started)
                return content
            self.failures.append(str(status or content))
            time.sleep(0.5)
        raise RuntimeError(f"{path} kept failing: {self.failures[-1]}")

    def _converse(self, client: Client, chance: random.Random, user: str, item: str) -> None:
        conversation = self.call(
            client, "POST", f"{CATALOG}/conversations/", {"user": user, "question_style": "yes_no"}
        )
        address, rates_at = f"/api/v1/conversations/{conversation['id']}", chance.randint(1, 5)
        while (turn := conversation["turn"])["kind"] != "list":
            answer = chance.choice(["yes", "no", "unsure"])
            conversation = self.call(client, "POST", f"{address}/answers/", {"turn": turn["number"], "answer": answer})
            self.answers.append((conversation["id"], turn["number"], answer))
            if turn["number"] == rates_at:
                self._rate(client, address if chance.random() < 0.5 else None, user, item)
            time.sleep(chance.random() / 2)  # far quicker than people, but it leaves the worker a share of two cores

    def _rate(self, client: Client, conversation_address: str | None, user: str, item: str) -> None:
        if conversation_address:
            self.call(client, "POST", f"{conversation_address}/feedback/", {"item": item, "reaction": "dislike"})
            self.ratings[user, item] = (None, "dislike")
        else:
            rating = {"user": user, "item": item, "rating": POSTED_GRADE}
            self.call(client, "POST", f"{CATALOG}/ratings/", {"ratings": [rating]})
            self.ratings[user, item] = (POSTED_GRADE, "")
        self.rated_at[user, item] = time.time()

    def _converse_until_erased(self, client: Client, user: str, item: str) -> None:
        start = {"user": user, "favourites": [item], "question_style": "yes_no"}
        if conversation := self.call(client, "POST", f"{CATALOG}/conversations/", start, refusals=[409]):
            address = f"/api/v1/conversations/{conversation['id']}"
            self.call(client, "POST", f"{address}/feedback/", {"item": item, "reaction": "dislike"}, refusals=[404])
            self.call(client, "POST", f"{address}/answers/", {"turn": 1, "answer": "yes"}, refusals=[404])
