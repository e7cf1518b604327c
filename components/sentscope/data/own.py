"""A user's own files as training data."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from sentscope.data.reading import limits
from sentscope.data.reading.cells import fold, label_order
from sentscope.data.reading.options import HUB_PREFIX
from sentscope.data.reading.records import read_records
from sentscope.data.schemas import PAIRS, TEXTS
from sentscope.data.sources import DataSettings
from sentscope.errors import SentscopeError

FEWEST_ROWS = 20


def load_own(settings: DataSettings) -> tuple[list[str], dict[str, pa.Table]]:
    """The names of the labels, and the splits that the user has files for."""
    files = settings.own_files()
    tables = {split: _usable_rows(file, split, settings) for split, file in files.items()}
    train = tables["train"]
    schema = PAIRS if "second_text" in train.column_names else TEXTS
    for split, table in tables.items():
        if table.column_names != train.column_names:
            raise SentscopeError(f"One of {files['train']} and {files[split]} holds pairs, and the other single texts.")
    if len(train) < FEWEST_ROWS:
        raise SentscopeError(f"{files['train']} has {len(train)} usable rows; training needs at least {FEWEST_ROWS}.")
    if len(only := train["label"].drop_null().unique()) == 1:
        advice = "" if schema is PAIRS else " To use the texts without labels, give --label none."
        raise SentscopeError(f"Every label in {files['train']} is '{only[0]}'; there must be two classes.{advice}")

    # The files may spell one label differently; train's spelling wins.
    spellings = [name for table in tables.values() for name in table["label"].drop_null().unique().to_pylist()]
    labels = sorted({fold(name): name for name in reversed(spellings)}.values(), key=label_order)
    index_of = {fold(name): index for index, name in enumerate(labels)}
    indices = pa.array([index_of[fold(name)] for name in spellings], pa.int32())

    def numbered(table: pa.Table) -> pa.Table:
        label = indices.take(pc.index_in(table["label"], pa.array(spellings, pa.string())))
        return pa.table([*table.columns[:-1], label], schema=schema)

    return labels, {split: numbered(table) for split, table in tables.items()}


def _usable_rows(file: str, split: str, settings: DataSettings) -> pa.Table:
    """Texts that are not empty, with or without a label; or whole pairs with one."""
    if file.startswith(HUB_PREFIX) and not settings.file:
        settings = replace(settings, part=f"{(settings.part or '').rpartition('/')[0]}/{split}")
    batches, size = [], 0
    for batch in read_records(file, settings):
        batches.append(batch)
        if (size := size + batch.nbytes) > limits.TRAINING_BYTES:
            raise SentscopeError(f"{file} is over the limit of {limits.TRAINING_BYTES:,} bytes for training data.")
    table = pa.Table.from_batches(batches)
    texts = [name for name in table.column_names if name.endswith("text")]
    if "label" not in table.column_names:
        if len(texts) == 2:
            raise SentscopeError(
                f"The pairs in {file} have no labels to train on. Name their column with --label, "
                "or give --second-text none to use the first texts alone."
            )
        table = table.append_column("label", pa.nulls(len(table), pa.string()))
    table = table.select([*texts, "label"])
    for name in texts:
        table = table.filter(pc.not_equal(table[name], ""))
    table = table.drop_null() if len(texts) == 2 else table
    if not len(table):
        raise SentscopeError(f"{file} has no row with {'two texts and a label' if len(texts) == 2 else 'a text'}.")
    return table
