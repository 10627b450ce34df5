import json
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from engine.conversation import Opening
from engine.data import TOP_LIKING, Dataset, History, history_of
from engine.errors import EngineError
from engine.evaluation.protocols import Protocol, Simulation
from engine.evaluation.split import random_split, sample_pairs, subset
from engine.graph import Graph
from engine.library.conversation import Conversation
from engine.library.frames import Known, read_frames, rows_of
from engine.library.words import lexicon_of, texts_in
from engine.model import Model
from engine.registry import DEFAULT_STRATEGY, strategy_named
from engine.settings import Settings
from engine.text.encoder import Encoder
from engine.text.texts import ItemText, TextIndex, Texts
from engine.training.config import TrainingConfig

HELD_OUT_SHARE = 0.1


class Recommender:
    """A trained strategy that speaks in your own ids."""

    def __init__(self, strategy: str, model: Model, known: Known) -> None:
        self._strategy, self._model, self._known = strategy_named(strategy), model, known
        self._attributes = known.attributes(model.graph)
        self._lexicon = lexicon_of(known, model.graph)

    @classmethod
    def fit(
        cls,
        items: pd.DataFrame,
        ratings: pd.DataFrame | None = None,
        *,
        opinions: Collection[str] = (),
        text: Sequence[str] = (),
        encoder: Encoder | None = None,
        strategy: str = DEFAULT_STRATEGY,
        config: TrainingConfig | None = None,
        device: str = "auto",
    ) -> Self:
        """Trains on a catalogue.

        `items` is indexed by id, and each of its columns is a facet. A cell holds a value, a list of values, or values
        separated by `|`; a numeric column is asked about by its numbers. `ratings` has the columns `user`, `item` and,
        if there are any, `rating`, on any scale. `opinions` names the columns, such as genre, on which people may
        differ from the catalogue. `text` names the column of titles and then any of prose, which are no facets. With an
        `encoder` they are searched by their meaning as well as by their words.
        """
        from engine.training import pipeline  # torch takes seconds to import, and conversations don't need it

        known, graph = _read(items, ratings, opinions, text, encoder)
        held = np.random.default_rng(config.seed if config else 0).random(known.ratings.nnz) < HELD_OUT_SHARE
        run = pipeline.start(Dataset(graph, subset(known.ratings, ~held)), subset(known.ratings, held), config, device)
        return cls(strategy, pipeline.model_to_serve(run, [strategy], known.ratings), known)

    def start(
        self,
        user: Hashable = None,
        *,
        favourites: Iterable[Hashable] = (),
        settings: Settings | None = None,
        seed: int = 0,
    ) -> Conversation:
        """Begins a conversation. An unknown user is a newcomer, and `favourites` are ids of items that they like."""
        if isinstance(favourites, str):
            raise EngineError(f"The favourites must be a list of ids, such as [{favourites!r}].")
        row = self._known.users.get(user)
        rated = History() if row is None else history_of(self._known.ratings, row)
        likings = dict(zip(rated.items.tolist(), rated.likings.tolist(), strict=True))
        likings |= dict.fromkeys(rows_of(favourites, self._known.items).tolist(), TOP_LIKING)
        history = History(np.array(list(likings), np.int64), np.array(list(likings.values()), np.float32))
        strategy = self._strategy(self._model, settings or Settings(), [Opening(history, row, seed)])
        return Conversation(strategy, self._known.items, self._attributes, self._lexicon)

    def save(self, folder: str | Path) -> None:
        """Writes safetensors files, with no pickle, to a new folder. They include the ratings."""
        parts = (self._known, self._model.graph, self._model.graph.texts.trained, *self._model.parts.values())
        contents = {part.file_name(): part.to_bytes() for part in parts}
        Path(folder).mkdir(parents=True)
        for name, content in contents.items():
            Path(folder, name).write_bytes(content)
        Path(folder, "recommender.json").write_text(json.dumps({"strategy": self._strategy.name}))

    @classmethod
    def load(cls, folder: str | Path, encoder: Encoder | None = None) -> Self:
        """A model that was fitted with an encoder needs the same one."""
        name = json.loads(Path(folder, "recommender.json").read_text())["strategy"]
        parts = (kind.load(Path(folder, kind.file_name())) for kind in strategy_named(name).needs)
        graph, texts = Graph.load(Path(folder, Graph.file_name())), Texts.load(Path(folder, Texts.file_name()))
        if texts.encoder and (not encoder or encoder.checksum != texts.encoder):
            raise EngineError("This model was fitted with an encoder. Pass the same one to load it.")
        index = TextIndex(graph.item_count, texts, encoder=encoder if texts.encoder else None)
        model = Model(replace(graph, texts=index), parts)
        return cls(name, model, Known.load(Path(folder, Known.file_name())))


def evaluate(
    items: pd.DataFrame,
    ratings: pd.DataFrame,
    *,
    opinions: Collection[str] = (),
    text: Sequence[str] = (),
    encoder: Encoder | None = None,
    strategy: str = DEFAULT_STRATEGY,
    settings: Settings | None = None,
    protocol: str = Protocol.FIXED,
    sample: int | None = None,
    config: TrainingConfig | None = None,
) -> pd.DataFrame:
    """Splits the ratings 7:2:1, trains, and simulates a conversation for each test pair, or for a `sample` of them.

    It returns each metric's `mean` and the `margin` of its 95% interval.
    """
    from engine.training import pipeline

    if protocol not in list(Protocol):
        raise EngineError(f"The protocol must be one of {', '.join(Protocol)}, not {protocol!r}.")
    (known, graph), seed = _read(items, ratings, opinions, text, encoder), config.seed if config else 0
    split = random_split(Dataset(graph, known.ratings), seed)
    if not len(pairs := sample_pairs(split.test, sample, seed)):
        raise EngineError("There are too few ratings to hold any out for a test.")
    model = pipeline.model_for(pipeline.start(split.train, split.validation, config), [strategy])
    simulation = Simulation(split.train.ratings, split.test, pairs, Protocol(protocol), seed=seed)
    results = simulation.summarise(simulation.run(strategy_named(strategy), model, settings or Settings()))
    return pd.DataFrame(list(results.values()), list(results))


def _read(
    items: pd.DataFrame,
    ratings: pd.DataFrame | None,
    opinions: Collection[str],
    text: Sequence[str],
    encoder: Encoder | None,
) -> tuple[Known, Graph]:
    if isinstance(text, str) or not set(text) <= set(items.columns):
        raise EngineError(f"The text must be a list of the items' columns, which {text!r} is not.")
    known, graph = read_frames(items.drop(columns=list(text)), ratings, opinions)
    texts = texts_in(items[list(text)], known, graph) if len(text) else [ItemText("")] * len(items)
    index = TextIndex.of(texts, encoder if len(text) else None)
    return replace(known, titles=[one.title for one in texts]), replace(graph, texts=index)
