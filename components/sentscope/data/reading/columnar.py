"""Parquet files and hub data sets, which both arrive as Arrow batches."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from sentscope.data.hub import load_dataset
from sentscope.data.reading.options import ReadOptions
from sentscope.data.reading.table import Table

BATCH_ROWS = 256


def read_parquet(path: Path, cleanup: ExitStack) -> Table:
    # Without a buffer size, a whole row group is read at once.
    file = cleanup.enter_context(pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False))
    columns = _plain_columns(file.schema_arrow)
    batches = file.iter_batches(BATCH_ROWS, columns=columns, use_threads=False)
    return _tabulate(batches, file.schema_arrow, "parquet")


def read_hub(address: str, options: ReadOptions) -> Table:
    config, _, split = (options.part or "").rpartition("/")
    table = load_dataset(address, name=config or None, split=split or "train").data.table
    return _tabulate(table.to_batches(BATCH_ROWS), table.schema, "hub")


def _plain_columns(schema: pa.Schema) -> list[str]:
    return [field.name for field in schema if not pa.types.is_nested(field.type)]


def _tabulate(batches: Iterable[pa.RecordBatch], schema: pa.Schema, format_name: str) -> Table:
    columns = _plain_columns(schema)

    def cells() -> Iterator[list[str]]:
        for batch in batches:
            yield from map(list, zip(*(_strings(batch[name]) for name in columns), strict=True))

    # `datasets` keeps the names of numbered labels in the schema, and marks a missing label with -1.
    features = json.loads((schema.metadata or {}).get(b"huggingface", "{}")).get("info", {}).get("features", {})
    classes = {
        name: {"-1": "", **{str(index): label for index, label in enumerate(features[name]["names"])}}
        for name in columns
        if "names" in features.get(name, {})
    }
    return Table(columns, enumerate(cells(), 1), classes=classes, details={"format": format_name})


def _strings(column: pa.Array) -> list[str]:
    try:
        return column.cast(pa.large_string()).fill_null("").to_pylist()
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # bytes that are not text, such as an image
        return [""] * len(column)
