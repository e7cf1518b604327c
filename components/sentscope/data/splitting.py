"""Seeded, stratified splits and samples of a table of texts or pairs."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from sentscope.data.overlap import digests
from sentscope.data.schemas import SPLITS
from sentscope.errors import SentscopeError

HELD_OUT_SHARE = 0.1
HELD_OUT_ROWS = 10_000


def complete_splits(splits: Mapping[str, pa.Table], seed: int, size: int | None = None) -> dict[str, pa.Table]:
    """Cut each missing split out of train. It shares no text (for pairs, no premise) with any other split."""
    splits = dict(splits)
    if missing := [split for split in SPLITS if split not in splits]:
        train = splits.pop("train")
        size = size or min(max(1, round(HELD_OUT_SHARE * len(train))), HELD_OUT_ROWS)
        groups = _digests(train, 0)
        remaining = np.ones(len(train), bool)
        free = remaining.copy()
        for held_out in splits.values():
            free &= ~np.isin(groups, _digests(held_out, 0))
        for split in missing:
            rows = np.flatnonzero(free & remaining)
            rows = rows[_draw(groups[rows], _labels(train)[rows], size, seed)]
            remaining[rows] = False
            if not len(rows) or not remaining.any():
                raise SentscopeError(
                    f"There is too little data to set a {split} split aside: {len(train):,} rows, with "
                    f"{len(np.unique(groups)):,} different {train.column_names[0]}s."
                )
            splits[split] = train.take(rows)
        splits["train"] = train.filter(remaining)
    return {split: splits[split] for split in SPLITS}


def sample(table: pa.Table, max_rows: int | None, seed: int) -> pa.Table:
    """At most `max_rows` rows. Pairs keep their order, and those that share a premise are kept or left together.

    Texts are shuffled, since files are often sorted by label: any number of leading rows is then a fair sample.
    """
    size = max_rows or len(table)
    if "premise" not in table.column_names:
        return table.take(_draw(np.arange(len(table)), _labels(table), size, seed))
    if size >= len(table):
        return table
    rows = _draw(_digests(table, 0), _labels(table), size, seed)
    return table.take(np.sort(rows)) if len(rows) else table.slice(0, size)


def count_in_train(splits: Mapping[str, pa.Table]) -> dict[str, int]:
    """Per held-out split, the rows whose text, or whole pair, is in train too."""
    train = row_digests(splits["train"])
    return {split: int(np.isin(row_digests(splits[split]), train).sum()) for split in SPLITS[1:]}


def row_digests(table: pa.Table) -> np.ndarray:
    first = _digests(table, 0)
    # The odd factor keeps (a, b) and (b, a) apart.
    return first * np.uint64(0x9E3779B97F4A7C15) + _digests(table, 1) if "premise" in table.column_names else first


def _draw(groups: np.ndarray, labels: np.ndarray, size: int, seed: int) -> np.ndarray:
    """The indices of whole groups that hold at most `size` rows, with the labels in proportion."""
    _, first_rows, group_of_row, sizes = np.unique(groups, return_index=True, return_inverse=True, return_counts=True)
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    # Spreading each label's groups evenly over [0, 1] makes every prefix of the order stratified.
    place, strata = np.empty(len(sizes)), labels[first_rows[shuffled]]
    for label in np.unique(strata):
        members = shuffled[strata == label]
        place[members] = (sizes[members].cumsum() - sizes[members] / 2) / sizes[members].sum()
    order = shuffled[np.argsort(place[shuffled], kind="stable")]

    rank = np.full(len(sizes), -1)
    for position, group in enumerate(order):
        if sizes[group] <= size:
            rank[group] = position
            size -= sizes[group]
        if not size:
            break
    rows = np.flatnonzero(rank[group_of_row] >= 0)
    return rows[np.argsort(rank[group_of_row[rows]], kind="stable")]


def _digests(table: pa.Table, column: int) -> np.ndarray:
    parts = [digests(batch.column(column).to_pylist()) for batch in table.to_batches(max_chunksize=100_000)]
    return np.concatenate([np.empty(0, np.uint64), *parts])


def _labels(table: pa.Table) -> np.ndarray:
    return table["label"].fill_null(-1).to_numpy()
