"""From a file of texts to a file of vectors, a batch at a time, so that neither has to fit in memory."""

from collections.abc import Iterator
from inspect import signature
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sentscope.data.reading.options import ReadOptions
from sentscope.data.reading.records import read_unlabelled
from sentscope.errors import SentscopeError
from sentscope.models.loading import load
from sentscope.models.texts import checked_vectors
from sentscope.progress import progress
from sentscope.storage import whole

Batches = Iterator[tuple[pa.Array, np.ndarray]]


def encode_file(spec: str, file: str, out: Path, options: ReadOptions, *, int8: bool = False) -> tuple[int, int]:
    """Write one row per record, in order, and return the shape."""
    if out.suffix not in _WRITERS:
        raise SentscopeError(f"The output's name must end in {' or '.join(_WRITERS)}; {out} does not.")
    if out.exists() and Path(file).exists() and out.samefile(file):
        raise SentscopeError(f"{out} is the input, which the vectors would overwrite.")
    with whole(out) as draft:
        return _WRITERS[out.suffix](draft, _encoded(spec, file, options, int8))


def _encoded(spec: str, file: str, options: ReadOptions, int8: bool) -> Batches:
    batches = read_unlabelled(file, options)
    first = next(batches)  # a fault in the file shows before the encoder is loaded
    encoder, width = load(spec), 0
    if int8 and "precision" not in signature(encoder.encode).parameters:
        raise SentscopeError(f"--precision int8 is for LSTM encoders, and {spec} is not one.")
    precision = {"precision": "int8"} if int8 else {}
    with progress(None, "encoding", unit=" texts") as bar:
        for batch in chain([first], batches):
            texts = batch["text"].to_pylist()
            vectors = checked_vectors(encoder.encode(list(texts), **precision), texts, file, width)
            width = vectors.shape[1]
            yield batch["text"], vectors
            bar.update(len(texts))


def _write_npy(path: Path, batches: Batches) -> tuple[int, int]:
    """NumPy pads the header so that the row count can grow in place."""
    shape = (0, 0)
    with path.open("wb") as file:
        for _, vectors in batches:
            shape = (shape[0] + len(vectors), vectors.shape[1])
            file.seek(0)
            np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": shape})
            file.seek(0, 2)
            vectors.astype("<f4", copy=False).tofile(file)
    return shape


def _write_parquet(path: Path, batches: Batches) -> tuple[int, int]:
    tables = (
        pa.table({"text": texts, "vector": pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])})
        for texts, vectors in batches
    )
    first, rows = next(tables), 0
    with pq.ParquetWriter(path, first.schema, use_dictionary=False) as writer:
        for table in chain([first], tables):
            writer.write_table(table)
            rows += len(table)
    return rows, first["vector"].type.list_size


_WRITERS = {".npy": _write_npy, ".parquet": _write_parquet}
