import pytest

from sentscope.data.download import download
from sentscope.data.reading import limits
from sentscope.data.schemas import PAIRS, SPLITS, read_split
from sentscope.data.sources import DataSettings
from sentscope.errors import SentscopeError


@pytest.fixture
def save(tmp_path):
    def save(name, *lines):
        (tmp_path / name).write_text("\n".join(lines))
        return str(tmp_path / name)

    return save


def rows_of(folder, origin):
    rows = (row.values() for split in SPLITS for row in read_split(folder, split).to_pylist())
    return {(*texts, None if label is None else origin.labels[label]) for *texts, label in rows}


def test_one_file_is_split_with_its_unlabelled_texts_and_without_its_empty_ones(save, tmp_path):
    rows = {(f"text {index}", str(index % 12)) for index in range(48)}
    file = save("a.csv", "text,label", *map(",".join, sorted(rows)), ",3", "no label,", "none either,")
    origin = download("mine", tmp_path / "out", DataSettings(file=file))
    assert (origin.source, origin.rows) == ("file", {"train": 40, "validation": 5, "test": 5})
    assert origin.labels == [str(index) for index in range(12)]
    assert rows_of(tmp_path / "out", origin) == rows | {("no label", None), ("none either", None)}


def test_plain_lines_have_no_labels(save, tmp_path):
    origin = download("mine", tmp_path / "out", DataSettings(file=save("a.txt", *(f"line {i}\n" for i in range(30)))))
    assert origin.labels == []
    assert rows_of(tmp_path / "out", origin) == {(f"line {index}", None) for index in range(30)}


def test_own_splits_share_their_labels_however_they_spell_them(save, tmp_path):
    train = save("train.csv", "a,b,c", *(f"p{i},h{i},{['Same', 'Other'][i % 2]}" for i in range(30)), "p,h,")
    test = save("test.csv", "c;b;a", "SAME;h0;p0", "new;x;y")
    settings = DataSettings(train=train, test=test, text="a", second_text="b", label="c")
    origin = download("mine", tmp_path / "out", settings)
    assert origin.labels == ["new", "Other", "Same"]
    assert origin.rows == {"train": 27, "validation": 3, "test": 2}
    assert origin.in_train_too == {"validation": 0, "test": 1}
    assert read_split(tmp_path / "out", "test").schema == PAIRS
    assert read_split(tmp_path / "out", "test")["label"].to_pylist() == [2, 0]


@pytest.mark.parametrize(
    ("header", "row", "count", "message"),
    [
        ("text,label", "text {0},{0}", 5, "has 5 usable rows"),
        ("text,label", "text {0},good", 30, "Every label .* is 'good'"),
        ("text,label", ",{0}", 30, "no row with a text"),
        ("sentence1,sentence2,score", "a {0},b {0},0.{0}", 30, "no labels to train on"),
    ],
)
def test_data_that_cannot_train_is_refused(save, tmp_path, header, row, count, message):
    file = save("a.csv", header, *map(row.format, range(count)))
    with pytest.raises(SentscopeError, match=message):
        download("mine", tmp_path / "out", DataSettings(file=file))
    assert not (tmp_path / "out").exists()


def test_pairs_and_texts_do_not_mix(save, tmp_path):
    settings = DataSettings(train=save("a.txt", "a text"), test=save("b.csv", "premise,hypothesis,label", "a,b,c"))
    with pytest.raises(SentscopeError, match="holds pairs, and the other single texts"):
        download("mine", tmp_path / "out", settings)


def test_data_too_large_to_split_is_refused(save, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "TRAINING_BYTES", 100)
    with pytest.raises(SentscopeError, match="limit of 100 bytes"):
        download("mine", tmp_path / "out", DataSettings(file=save("a.txt", *["some text"] * 30)))
