"""Keeps each state of the catalogue in which a turn was planned, so that the turn can be explained as it was.

A record is the difference from the graph that the model version was trained with, which is usually tiny.
"""

import hashlib
import zlib
from dataclasses import fields, replace
from itertools import accumulate, chain
from typing import Any

import numpy as np
from safetensors.numpy import load, save
from scipy.sparse import csr_array

from conversations.common.bulk import chunks
from conversations.serving import text_records
from conversations.serving.models import GraphRecord, TextPiece
from conversations.training.models import ModelVersion
from conversations.training.structure import Structure
from conversations.training.texts import Overlay
from engine.arrays import row_numbers, sparse
from engine.part import Part

BYTES_KEPT = 256 * 2**20  # for each version; past it the oldest records go

Arrays = dict[str, np.ndarray]


def keep(version: ModelVersion, trained: Structure, now: Structure, overlay: Overlay) -> str:
    """Returns the record's key. Processes that see the same catalogue make the same record."""
    differences = _differences(trained.id_index, now.id_index) | _differences(trained.graph, now.graph)
    content, pieces = zlib.compress(save(differences), level=1), text_records.keys_of(overlay)
    key = f"{version.pk}-{hashlib.sha256(content + ''.join(pieces).encode()).hexdigest()[:16]}"
    if not GraphRecord.objects.filter(key=key).exists():
        size = len(content) + sum(map(len, pieces)) + text_records.keep(overlay)
        record = GraphRecord(key=key, version=version, content=content, pieces=pieces, size=size)
        GraphRecord.objects.bulk_create([record], ignore_conflicts=True)
        _drop_old(version)
    return key


def restored(record: GraphRecord, trained: Structure) -> Structure:
    differences = load(zlib.decompress(record.content))
    return Structure(_changed(trained.id_index, differences), _changed(trained.graph, differences))


def _drop_old(version: ModelVersion) -> None:
    for table in (GraphRecord, TextPiece):
        table.objects.filter(version__catalog=version.catalog_id, version__pruned=True).delete()
    kept = list(GraphRecord.objects.filter(version=version).order_by("-pk").values_list("pk", "size"))
    totals = accumulate(size for _, size in kept)
    if over := [pk for (pk, _), total in zip(kept, totals, strict=True) if total > BYTES_KEPT]:
        old = GraphRecord.objects.filter(version=version, pk__lte=over[0]).exclude(pk=kept[0][0])
        unused = set(chain.from_iterable(old.values_list("pieces", flat=True)))
        old.delete()
        for pieces in GraphRecord.objects.filter(version=version).values_list("pieces", flat=True).iterator():
            unused.difference_update(pieces)
        for keys in chunks(unused):
            TextPiece.objects.filter(key__in=keys).delete()


def _differences(base: Part, now: Part) -> Arrays:
    """For each array that differs: its shape, and the places and values of the cells that do."""
    found: Arrays = {}
    for field in fields(now):
        old, new = getattr(base, field.name), getattr(now, field.name)
        if new is old or not isinstance(new, np.ndarray | csr_array):
            continue
        old = _grown(old, new.shape)
        if isinstance(new, csr_array):
            change = new - old
            places, values = np.stack([row_numbers(change), change.indices]), change.data
        else:
            differs = (new != old) & ((new == new) | (old == old))  # NaN is unequal to itself
            places, values = np.stack(np.nonzero(differs)), new[differs]
        arrays = {"shape": np.array(new.shape), "places": np.ascontiguousarray(places), "values": values}
        found |= {f"{now.name}.{field.name}.{name}": array for name, array in arrays.items()}
    return found


def _changed(base: Any, differences: Arrays) -> Any:
    changes = {}
    for field in fields(base):
        if (prefix := f"{base.name}.{field.name}.") + "shape" in differences:
            shape, places, values = (differences[prefix + name] for name in ("shape", "places", "values"))
            grown = _grown(getattr(base, field.name), tuple(shape))
            if isinstance(grown, csr_array):
                grown = grown + sparse(places[0], places[1], grown.shape, values)
            else:
                grown = grown.astype(values.dtype)
                grown[tuple(places)] = values
            changes[field.name] = grown
    return replace(base, **changes)


def _grown(array: Any, shape: tuple[int, ...]) -> Any:
    """With zeros for the items and attributes that it lacks."""
    if array.shape == shape:
        return array
    if isinstance(array, csr_array):
        return sparse(row_numbers(array), array.indices, (shape[0], shape[1]), array.data)
    grown, common = np.zeros(shape, array.dtype), tuple(slice(size) for size in np.minimum(array.shape, shape))
    grown[common] = array[common]
    return grown
