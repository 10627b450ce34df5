"""The texts of a frame's items, and the words by which requests for them are read."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from engine.errors import EngineError
from engine.graph import Graph
from engine.language.lexicon import Lexicon, NumberFacet
from engine.library.frames import Known
from engine.numbers import are_years
from engine.text.encoder import DEFAULT_MODEL, MODEL_FILE, TOKENIZER_FILE, Encoder
from engine.text.texts import ItemText


def texts_in(columns: pd.DataFrame, known: Known, graph: Graph) -> list[ItemText]:
    """The first column holds the titles, and any others the description."""
    rows: list[list[str]] = columns.astype("string").fillna("").to_numpy().tolist()
    values = ([known.values[attribute] for attribute in graph.attributes_of(item)] for item in range(len(rows)))
    return [
        ItemText(title, " ".join(filter(None, prose)), list(filter(None, its_values)))
        for (title, *prose), its_values in zip(rows, values, strict=True)
    ]


def lexicon_of(known: Known, graph: Graph) -> Lexicon:
    facets = [known.facet_names[facet] for facet in graph.facets]
    values = {row: (facets[row], value) for row, value in enumerate(known.values) if value}
    numbers = [
        NumberFacet(facet, known.facet_names[facet], "year" if are_years(its[~np.isnan(its)]) else "")
        for facet, its in zip(graph.number_facets.tolist(), graph.numbers, strict=True)
    ]

    def titles(rows: Sequence[int]) -> list[str]:
        return [known.titles[row] for row in rows]

    popularity = np.bincount(known.ratings.indices, minlength=graph.item_count).astype(np.float32)
    return Lexicon(graph, values, numbers, popularity, titles)


def download_encoder(name: str = DEFAULT_MODEL) -> Encoder:
    """From the Hugging Face hub, or from its cache after the first time."""
    from huggingface_hub import hf_hub_download

    try:
        return Encoder(*(Path(hf_hub_download(name, file)) for file in (MODEL_FILE, TOKENIZER_FILE)))
    except (OSError, ValueError) as error:
        raise EngineError(f"The text model {name} could not be downloaded: {error}") from error
