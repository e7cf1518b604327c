import subprocess
import sys

import pytest

from sentscope.data.config import DataSettings
from sentscope.data.origins import mirror, source_origin, vectors_origin
from sentscope.errors import SentscopeError


def test_the_catalogue_imports_the_standard_library_alone():
    script = (
        "import sys; before = set(sys.modules); import sentscope.data.sources;"
        "print({name.split('.')[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "{'sentscope'}"


def test_a_mirror_must_be_a_folder(monkeypatch, tmp_path):
    assert mirror() is None
    monkeypatch.setenv("SENTSCOPE_DATA", str(tmp_path / "typo"))
    with pytest.raises(SentscopeError, match="typo, which is not a folder"):
        mirror()


def test_only_what_is_in_the_mirror_comes_from_it(monkeypatch, tmp_path):
    files = [tmp_path / "snli" / "train.parquet", tmp_path / "vectors" / "glove.6B.50d.txt.gz"]
    for file in files:
        file.parent.mkdir()
        file.touch()
    monkeypatch.setenv("SENTSCOPE_DATA", str(tmp_path))
    assert source_origin("snli", DataSettings()) == ("mirror", files[:1])
    assert vectors_origin("glove.6B.50d") == ("mirror", files[1:])
    assert source_origin("demo-pairs", DataSettings()) == ("synthetic", [])
    assert "fancyzhx/ag_news/resolve/eb185aad" in source_origin("ag_news", DataSettings())[0]
    assert vectors_origin("glove.6B.300d")[0].endswith("/glove.6B.zip")


def test_own_files_are_hashed_with_their_class_names(tmp_path):
    files = [tmp_path / name for name in ("train.csv", "test.csv", "classes.txt")]
    for file in files:
        file.touch()
    assert source_origin("mine", DataSettings(train=str(files[0]), test=str(files[1]))) == ("file", files)
    assert source_origin("mine", DataSettings(file="hf:owner/name@abc")) == ("hf:owner/name@abc", [])
    assert vectors_origin(str(files[0])) == ("file", files[:1])


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("agnews", {}, "Did you mean 'ag_news'"),
        ("mine", {"file": "absent.csv"}, "absent.csv, which is not a file"),
        ("mine", {"file": "a.csv", "test": "b.csv"}, "not 'file' and 'test'"),
        ("mine", {"test": "b.csv"}, "needs a 'train' file"),
    ],
)
def test_bad_settings_are_refused(name, settings, message):
    with pytest.raises(SentscopeError, match=message):
        source_origin(name, DataSettings(**settings))


def test_unknown_vectors_are_refused():
    with pytest.raises(SentscopeError, match=r"Did you mean 'glove\.6B\.50d'"):
        vectors_origin("glove.6b.50")
