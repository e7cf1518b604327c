"""The download stage: any data set becomes a folder of three Parquet splits and a note of their origin."""

import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from sentscope.data import demo
from sentscope.data.classes import keep_commonest_classes
from sentscope.data.config import DataSettings
from sentscope.data.origins import source_origin
from sentscope.data.published import load_published, standardize
from sentscope.data.schemas import PAIRS, TEXTS, Origin, write_files_read, write_split
from sentscope.data.sources import SOURCES, Copy, Source
from sentscope.data.splitting import complete_splits, count_in_train, sample
from sentscope.errors import SentscopeError
from sentscope.storage import whole

DEMO_ROWS = 4_000
DEMO_HELD_OUT_ROWS = 500
# The transfer tasks draw from the same grammar with higher seeds.
DEMO_SEEDS = 1_000


def download(name: str, out: Path, settings: DataSettings | None = None) -> Origin:
    """Make `out` from the user's files, the demo grammar, the mirror or a published copy."""
    settings = settings or DataSettings()
    address, files = source_origin(name, settings)
    with whole(out) as folder, tempfile.TemporaryDirectory(dir=folder.parent, ignore_cleanup_errors=True) as scratch:
        folder.mkdir()
        if settings.own_files():
            from sentscope.data.own import load_own

            labels, splits, files_read = load_own(settings)
            write_files_read(folder, files_read)
        elif address == "synthetic":
            labels, splits = _load_demo(name, settings)
        elif address == "mirror":
            labels = list(SOURCES[name].labels)
            splits = {file.stem: _load_mirrored(file, SOURCES[name]) for file in files}
        else:
            labels = list(SOURCES[name].labels)
            address, splits = load_published(name, SOURCES[name], Path(scratch))

        # Splitting comes first, so that `max_rows` does not change the held-out texts.
        labels, splits = keep_commonest_classes(labels, complete_splits(splits, settings.seed), settings.max_classes)
        splits = {
            split: sample(table, settings.max_rows if split == "train" else settings.max_held_out_rows, settings.seed)
            for split, table in splits.items()
        }
        for split, table in splits.items():
            write_split(folder, split, table.combine_chunks(), table.schema)
        origin = Origin(name, address, {split: len(t) for split, t in splits.items()}, labels, count_in_train(splits))
        origin.save(folder)
    return origin


def _load_demo(name: str, settings: DataSettings) -> tuple[list[str], dict[str, pa.Table]]:
    held_out = settings.max_held_out_rows or DEMO_HELD_OUT_ROWS
    count, seed = (settings.max_rows or DEMO_ROWS) + 2 * held_out, settings.seed % DEMO_SEEDS
    if name == "demo-pairs":
        *texts, names = zip(*demo.entailment_pairs(count, seed), strict=True)
        labels, schema = demo.RELATIONS, PAIRS
    else:
        *texts, topics, sentiments = zip(*demo.reviews(count, seed), strict=True)
        names, labels = (topics, demo.TOPICS) if name == "demo-topics" else (sentiments, demo.SENTIMENTS)
        schema = TEXTS
    table = pa.table([*texts, [labels.index(label) for label in names]], schema=schema)
    return list(labels), complete_splits({"train": table}, seed, held_out)


def _load_mirrored(file: Path, source: Source) -> pa.Table:
    columns = (PAIRS if source.kind == "pairs" else TEXTS).names
    try:
        table = standardize(pq.ParquetFile(file).read(), source, Copy("mirror", {}, tuple(columns[:-1]))).drop_null()
    except (KeyError, pa.ArrowException) as fault:
        raise SentscopeError(f"{file} is not a Parquet file with the columns {', '.join(columns)}: {fault}") from fault
    if not len(table):
        raise SentscopeError(f"{file} has no row with a label from 0 to {len(source.labels) - 1}.")
    return table
