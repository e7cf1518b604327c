"""Fewer classes, since a probe's cost grows with their square."""

import numpy as np
import pyarrow as pa

Splits = dict[str, pa.Table]


def keep_commonest_classes(labels: list[str], splits: Splits, count: int | None) -> tuple[list[str], Splits]:
    """The `count` classes with the most training rows. The others' rows lose their labels."""
    if not count or len(labels) <= count:
        return labels, splits
    sizes = np.bincount(splits["train"]["label"].drop_null().to_numpy(), minlength=len(labels))
    kept = np.sort(np.argsort(-sizes, kind="stable")[:count]).tolist()
    new_index = pa.array([kept.index(label) if label in kept else None for label in range(len(labels))], pa.int32())
    return [labels[label] for label in kept], {
        split: table.set_column(table.column_names.index("label"), "label", new_index.take(table["label"]))
        for split, table in splits.items()
    }
