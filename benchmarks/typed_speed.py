"""A typed request to its first question over HTTP, beside the least that any search by meaning must do.

That is to encode the request, to multiply it with every item's vector, and to answer a POST. The encoder is the real
one. The catalogues are generated, and their items' vectors are made up, since encoding a million texts takes hours.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from urllib.parse import urlencode

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import conversations
from benchmarks import datasets
from benchmarks.generated import write_catalog
from benchmarks.report import Figure, seconds
from benchmarks.site import Client, Site, temporary_site
from engine.arrays import Floats, unit_length
from engine.text.encoder import DEFAULT_MODEL
from engine.text.texts import Texts

ROUNDS = {10_000: 20, 1_000_000: 5}  # of all the requests, for each number of items
FILMS = Path(conversations.__file__).parent / "sample" / "films.csv"
# Each has words of its own in every round, so that the site can't answer from memory.
REQUESTS = {
    "words": "a slow story about {words}",
    "words and a genre": "a comedy about {words}",
    "words and a refusal": "something about {words}, but no horror",
    "words and a named item": "like {title}, with {words}",
}


def run() -> Iterator[Figure]:
    for items, rounds in ROUNDS.items():
        with temporary_site(DJANGO_SETTINGS_MODULE="benchmarks.bare.settings") as site:
            prepare(site, items)
            yield from measure(site, rounds)


def prepare(site: Site, items: int) -> None:
    datasets.encoder()  # or the benchmark is skipped
    arguments = write_catalog(site.home, items, ratings=max(items // 2, 100_000))
    _put_into_words(site.home / "items.csv")
    site.run("import_catalog", "big", *arguments, "--publish")
    site.run("train", "big")
    site.run("migrate", "--run-syncdb")
    site.python("from benchmarks.bare.models import Counter; Counter().save()")
    site.environment["RFCR_TEXT_MODEL"] = DEFAULT_MODEL
    site.python("from benchmarks.typed_speed import make_up_vectors; make_up_vectors()")


def measure(site: Site, rounds: int) -> Iterator[Figure]:
    """The site and its reference take turns, so that both see the same machine. The first round loads the model."""
    encoder, vectors = datasets.encoder(), Texts.load(next(site.home.rglob(Texts.file_name()))).vectors
    titles = pd.read_csv(site.home / "items.csv", nrows=1000)["title"].tolist()
    key, words, random = site.run("create_api_key", "big"), _words(), np.random.default_rng(0)
    site.serve(processes=1)
    threadpool_limits(1, "blas")  # as in the site
    api, browser = Client(site, key), Client(site)

    def least(text: str) -> None:
        vectors @ encoder.vector(text)
        assert api.api("POST", "/bare/", {"answer": "yes"})[0] == 200

    times: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for round_number in range(-1, rounds):
        browser.cookies.clear()
        browser.send("GET", "/c/big/")
        for kind, pattern in REQUESTS.items():
            for way, ask in (("least", least), ("API", partial(_by_api, api)), ("page", partial(_by_page, browser))):
                text = pattern.format(words=" and ".join(random.choice(words, 2)), title=random.choice(titles))
                times[way][kind] += [1000 * seconds(partial(ask, text))][: round_number >= 0]
    reference = fmean(map(fmean, times.pop("least").values()))
    for way, by_kind in times.items():
        ours = fmean(map(fmean, by_kind.values()))
        each = ", ".join(f"{kind} {fmean(taken):.1f}" for kind, taken in by_kind.items())
        name = f"By {way} at {len(vectors):,} items, in times the least"
        yield Figure(name, ours / reference, f"{ours:.1f} ms against {reference:.1f} ms ({each})", at_most=2)


def _by_api(client: Client, text: str) -> None:
    status, conversation = client.api("POST", "/api/v1/catalogs/big/conversations/", {"text": text})
    assert status == 201
    assert conversation["understood"], text


def _by_page(client: Client, text: str) -> None:
    """The start page's form redirects to the conversation's page."""
    response, _ = client.form("/c/big/", urlencode({"text": text}))
    assert b"Your wishes" in client.send("GET", response.headers["Location"])[1]


def _words() -> list[str]:
    return sorted(set(re.findall(r"\b[a-z]{6,}\b", " ".join(pd.read_csv(FILMS)["description"]))))


def _put_into_words(path: Path) -> None:
    """Gives the generated items titles of three words, and real genres."""
    items, words = pd.read_csv(path), pd.Series(_words()).str.title().to_numpy()
    genres = pd.read_csv(FILMS)["genre"].str.split("|").explode().value_counts().index
    first, second, third = np.random.default_rng(0).choice(words, (3, len(items)))
    items["title"] = first + " " + second + " " + third
    numbered = items["genre"].str
    items["genre"] = numbered.replace(r"genre(\d+)", lambda old: genres[int(old[1]) % len(genres)], regex=True)
    items.to_csv(path, index=False)


def make_up_vectors() -> None:
    """Runs inside the site. It puts them into the trained version, as a training with the encoder would have."""
    from django.core.files.storage import default_storage

    from conversations.text import encoders
    from conversations.training import files
    from conversations.training.models import ModelVersion

    encoder, version = encoders.provide(), ModelVersion.objects.get()
    assert encoder
    texts = files.load(version, Texts)
    vectors = _blends(encoder.vectors(pd.read_csv(FILMS)["description"]), version.item_count)
    default_storage.delete(f"{version.folder}/{Texts.file_name()}")
    version.checksums |= files.save(version.folder, [replace(texts, vectors=vectors, encoder=encoder.checksum)])
    version.encoder = encoder.checksum
    version.save()


def _blends(real: Floats, count: int) -> Floats:
    """Each is made of three real vectors, so a request is near to some of them and far from most."""
    parts = np.random.default_rng(0).integers(len(real), size=(count, 3))
    return np.concatenate([unit_length(real[some].sum(axis=1)) for some in np.array_split(parts, 100)])
