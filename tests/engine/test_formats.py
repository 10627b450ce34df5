"""Stored parts carry a format number, and older ones are upgraded as they are loaded."""

from dataclasses import replace

import numpy as np
import pytest

from engine.errors import EngineError
from engine.graph import Graph
from engine.rfcr_plus.taste import Blend, Taste
from tests.engine.worlds import graph_of, trained_world


def test_a_later_format_is_refused_by_name(tmp_path, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(Graph, "format", Graph.format + 1)
        (tmp_path / "graph").write_bytes(graph_of([[1]]).to_bytes())

    with pytest.raises(EngineError, match="later version"):
        Graph.load(tmp_path / "graph")


def test_weights_are_matched_to_features_by_name():
    taste = trained_world("rfcr-plus")[1][Taste]

    other = replace(
        taste, features=taste.features[:0:-1], weights=taste.weights[:, :0:-1], hidden=taste.hidden[:, :0:-1]
    )

    np.testing.assert_equal(other.blend.weights[:, 1:], taste.weights[:, 1:])
    np.testing.assert_equal(other.blend.weights[:, 0], Blend.default().weights[:, 0])
