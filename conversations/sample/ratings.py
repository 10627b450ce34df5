"""Seeded, made-up ratings, from viewers who each lean towards one kind of film."""

from collections.abc import Iterator

import numpy as np

from engine.arrays import softmax

VIEWERS_OF_EACH_KIND = 30
LEANINGS = {
    "sci-fi-fan": {"Sci-Fi", "mind-bending", "technology", "space"},
    "romantic": {"Romance", "romantic", "love", "Musical"},
    "crime-buff": {"Crime", "organised crime", "a heist", "an investigation", "Mystery"},
    "family-viewer": {"Family", "Animation", "feel-good", "friendship"},
    "horror-fan": {"Horror", "scary", "the supernatural", "Thriller"},
    "comedy-lover": {"Comedy", "funny", "quirky"},
    "action-fan": {"Action", "exciting", "Adventure", "good against evil"},
    "art-house-regular": {"thought-provoking", "gentle", "Documentary", "class and money"},
    "history-buff": {"War", "real events", "epic", "Western"},
    "classics-lover": {"1930s", "1940s", "1950s", "1960s"},
}


def simulated_ratings(films: list[dict[str, str]], seed: int = 0) -> Iterator[tuple[str, str, int]]:
    """(viewer, film, stars)."""
    random = np.random.default_rng(seed)
    traits = [
        {value for facet in ("genre", "mood", "theme", "decade") for value in film[facet].split("|")} for film in films
    ]
    fits = np.array([[min(len(film & liked), 2) for film in traits] for liked in LEANINGS.values()])
    fame = random.normal(0, 0.4, len(films))
    for number in range(1, VIEWERS_OF_EACH_KIND + 1):
        for kind, fit in zip(LEANINGS, fits, strict=True):
            appeal = 1.5 * fit + 0.6 * random.choice(fits) + fame
            for film in random.choice(len(films), random.integers(10, 45), replace=False, p=softmax(appeal)):
                yield (
                    f"{kind}-{number}",
                    films[film]["id"],
                    int(np.clip(2.8 + 0.5 * appeal[film] + random.normal(0, 0.7), 1, 5)),
                )
