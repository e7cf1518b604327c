"""The stage that brings transfer tasks, from wherever they are, into one checked form."""

import logging
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files as package_files
from pathlib import Path

import numpy as np
import pyarrow as pa

from sentscope.data.fetch import fetch
from sentscope.data.own import load_own
from sentscope.data.schemas import SPLITS, Origin, read_split
from sentscope.data.sources import DataSettings
from sentscope.data.splitting import row_digests, sample
from sentscope.errors import SentscopeError
from sentscope.evaluation import captions, readers
from sentscope.evaluation.config import TransferSettings
from sentscope.evaluation.prepared import ROWS, PreparedTask
from sentscope.evaluation.protocols import CLASSIFICATION
from sentscope.evaluation.readers import Row
from sentscope.evaluation.tasks import (
    OWN_PREFIX,
    DataSets,
    OwnRetrieval,
    OwnTask,
    Task,
    check_task_names,
    find_task,
    task_origin,
)
from sentscope.storage import whole

logger = logging.getLogger(__name__)


def prepare_tasks(
    names: Sequence[str], out: Path, settings: TransferSettings, data: Path | None = None, sets: DataSets | None = None
) -> None:
    """Make `out`, with a folder for each task. `data` is a folder in SentEval's layout to read them from."""
    check_task_names(names)
    with whole(out) as folder:
        folder.mkdir()
        for name in names:
            prepare_task(name, settings, data, sets).save(folder)


def prepare_task(
    name: str, settings: TransferSettings, data: Path | None = None, sets: DataSets | None = None
) -> PreparedTask:
    task = find_task(name)
    source, files = task_origin(name, data, sets)
    if own := OwnTask.parse(name, sets or {}):
        if not own.all_for_testing:
            return _prepare_data_set(own.name, own.settings, task, settings)
        labels, splits, _ = load_own(own.settings)
        test = sample(splits["train"], own.settings.max_held_out_rows, own.settings.seed)
        return prepare_splits({"test": test}, labels, source, task, settings)
    if name == "SNLI" and len(files) != len(task.files):  # not SentEval's copy, so the one that encoders train on
        return _prepare_data_set("snli", DataSettings(), task, settings)

    features: captions.Features = {}
    if name.startswith(OWN_PREFIX):
        rows, features = captions.read_own(OwnRetrieval.parse(name), settings.seed)
    elif name == "Flickr8k":
        rows, features = captions.read_parquet(files) if files else captions.download_flickr8k(task.address)
    elif task.read:
        rows = list(task.read(files or _download(task)))
    else:
        rows, features = captions.read_coco(files or _download(task))

    counts = tuple(count for split in SPLITS if (count := sum(row.split == split for row in rows)))
    if task.rows and counts != task.rows:
        message = f"{name} has {' / '.join(map(str, counts))} rows, not the published {' / '.join(map(str, task.rows))}"
        if not files:
            raise SentscopeError(f"{message}, at {source}.")
        logger.warning("%s, in %s. Its scores are not comparable with others'.", message, files[0].parent)
    return _normalise(task, source, rows, features, settings)


def prepare_folder(folder: Path, task: Task, settings: TransferSettings) -> PreparedTask:
    """A data folder as a task."""
    origin, splits = Origin.load(folder), {split: read_split(folder, split) for split in SPLITS}
    return prepare_splits(splits, origin.labels, origin.source, task, settings)


def prepare_splits(
    splits: Mapping[str, pa.Table], labels: list[str], source: str, task: Task, settings: TransferSettings
) -> PreparedTask:
    """The rows that have what the task asks for: a label, or a pair's score."""
    target, rows = "label" if task.protocol in CLASSIFICATION else "score", []
    for split, table in splits.items() if target == "label" else [("test", splits["test"])]:  # a cosine is not trained
        columns = [name for name in ("text", "premise", "hypothesis", target) if name in table.column_names]
        for row in table.select(columns).drop_null().to_pylist() if target in columns else []:
            answer = labels[row[target]] if target == "label" else row[target]
            rows.append(Row(split, row[columns[0]], row.get("hypothesis"), answer))
    if not rows:
        wanted = "labels" if target == "label" else "pairs with scores"
        raise SentscopeError(f"The task {task.name} needs {wanted}, and its data has none. Name the {target} column.")
    return _normalise(task, source, rows, {}, settings)


def _prepare_data_set(name: str, data: DataSettings, task: Task, settings: TransferSettings) -> PreparedTask:
    """With the splits that training makes of it, so that a model trained on it has not seen the test rows."""
    from sentscope.data.download import download

    with tempfile.TemporaryDirectory() as scratch:
        download(name, Path(scratch, "data"), data)
        return prepare_folder(Path(scratch, "data"), task, settings)


def _download(task: Task) -> list[Path]:
    listing = package_files(__package__).joinpath("senteval.sha256").read_text(encoding="utf-8")
    checksums = {path: checksum for checksum, path in map(str.split, listing.splitlines())}
    check = {"probing": readers.check_probing, "COCO": captions.check_coco}.get(task.folder)
    return [fetch([f"{task.address}/{file}"], checksums.get(f"{task.folder}/{file}"), check) for file in task.files]


def _normalise(
    task: Task, source: str, rows: list[Row], features: captions.Features, settings: TransferSettings
) -> PreparedTask:
    labels = list(task.labels)
    if task.protocol in CLASSIFICATION:
        labels = labels or sorted({str(row.target) for row in rows})
    rows = [
        Row(split, " ".join(text.split()), second and " ".join(second.split()), target, subset)
        for name in SPLITS
        for split, text, second, target, subset in _capped([row for row in rows if row.split == name], task, settings)
    ]
    _check_splits(task, rows, settings)

    images, targets = None, [row.target for row in rows]
    if task.protocol == "retrieval":
        names = list(dict.fromkeys(map(str, targets)))
        images, targets = np.stack([features[name] for name in names]), _indices(task, targets, names)
    elif task.protocol in CLASSIFICATION:
        targets = _indices(task, targets, labels)
    else:
        _check_scores(task, np.array(targets))
    splits, texts, second_texts, _, subsets = zip(*rows, strict=True)
    table = pa.table([splits, texts, second_texts, targets, subsets], schema=ROWS)
    if task.protocol in ("nested", "cv"):  # SentEval's order, on which its folds depend
        keys = list(zip(map(SPLITS.index, splits), map(_words, texts), map(_words, second_texts), targets, strict=True))
        table = table.take(sorted(range(len(rows)), key=keys.__getitem__))
    return PreparedTask(task.name, task.protocol, source, labels, _count_in_train(task, table), table, images)


def _capped(rows: list[Row], task: Task, settings: TransferSettings) -> list[Row]:
    """A seeded sample, in the original order. An image's captions are kept or left together."""
    if not settings.max_rows or len(rows) <= settings.max_rows:
        return rows
    units = np.arange(len(rows))
    if task.protocol == "retrieval":
        units = np.unique([row.target for row in rows], return_inverse=True)[1]
    sizes = np.bincount(units)
    order = np.random.default_rng(settings.seed).permutation(len(sizes))
    kept = np.isin(units, order[sizes[order].cumsum() <= settings.max_rows])
    return [rows[index] for index in np.flatnonzero(kept)]


def _check_splits(task: Task, rows: list[Row], settings: TransferSettings) -> None:
    needed = {
        "nested": {"test": 2 * settings.folds},
        "cv": {"train": settings.folds, "test": 2},
        "cosine": {"test": 2},
    }.get(task.protocol, dict.fromkeys(SPLITS, 2))
    for split, least in needed.items():
        if (count := sum(row.split == split for row in rows)) < least:
            raise SentscopeError(f"The task {task.name} has {count} {split} rows, and needs at least {least}.")


def _check_scores(task: Task, scores: np.ndarray) -> None:
    if scores.min() == scores.max():
        raise SentscopeError(f"Every score of the task {task.name} is {scores[0]:g}, so there is nothing to rank.")
    if not task.files:  # a user's scale is their own
        return
    low, high = (float(task.labels[0]), float(task.labels[-1])) if task.labels else (0, 5)
    if len(outside := scores[~((low <= scores) & (scores <= high))]):
        raise SentscopeError(f"The task {task.name} has a score of {outside[0]}, outside {low:g} to {high:g}.")


def _indices(task: Task, targets: Iterable[str | float], names: list[str]) -> list:
    index: dict[str | float, int] = {name: number for number, name in enumerate(names)}
    try:
        return [index[target] for target in targets]
    except KeyError as fault:
        raise SentscopeError(f"The task {task.name} has a label {fault}, not one of {', '.join(names)}.") from None


def _words(text: str | None) -> int:
    return len((text or "").split())


def _count_in_train(task: Task, table: pa.Table) -> int:
    """Test rows whose text, or whole pair, is a training row too. Under nested folds, that is any repeated row."""
    texts = {"premise": table["text"], "hypothesis": table["second_text"].fill_null("")}
    digests, splits = row_digests(pa.table(texts)), table["split"].to_numpy()
    if task.protocol == "nested":
        counts = np.unique(digests, return_counts=True)[1]
        return int(counts[counts > 1].sum())
    return int(np.isin(digests[splits == "test"], digests[splits == "train"]).sum())
