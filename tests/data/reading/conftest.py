import pytest

from sentscope.data.reading.options import ReadOptions
from sentscope.data.reading.records import read_records


@pytest.fixture(scope="session")
def save(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")

    def save(content, name="a.csv"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder / name

    return save


@pytest.fixture(scope="session")
def read(save):
    """The records of a file with this content, as tuples."""

    def read(content, name="a.csv", **options):
        batches = read_records(save(content, name), ReadOptions(**options))
        return [tuple(row.values()) for batch in batches for row in batch.to_pylist()]

    return read
