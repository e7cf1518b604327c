import io
import socket
import zipfile
from dataclasses import replace
from types import SimpleNamespace

import pytest

from sentscope.data import fetch as fetching
from sentscope.data.fetch import fetch, vectors_file
from sentscope.data.sources import HUB, VECTOR_SOURCES
from sentscope.errors import SentscopeError

SHA256_OF_ABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"  # FIPS 180's test vector


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The seconds for which a download would have waited."""
    pauses = []
    monkeypatch.setattr(fetching, "time", SimpleNamespace(sleep=pauses.append))
    return pauses


def test_a_file_is_downloaded_once(server):
    server.files["/a.txt"] = b"abc"
    first = fetch([f"{server.url}/a.txt"], SHA256_OF_ABC)
    assert first.read_bytes() == b"abc"
    assert fetch([f"{server.url}/a.txt"], SHA256_OF_ABC) == first
    assert server.requests == ["/a.txt"]


def test_files_of_one_name_stay_apart(server):
    server.files |= {"/x/a.txt": b"x", "/y/a.txt": b"y"}
    assert [fetch([f"{server.url}/{folder}/a.txt"]).read_text() for folder in "xy"] == ["x", "y"]


def test_addresses_are_tried_in_order(server):
    server.files |= {"/wrong": b"abd", "/right": b"abc", "/spare": b"abc"}
    urls = [f"{server.url}/{name}" for name in ("gone", "wrong", "right", "spare")]
    assert fetch(urls, SHA256_OF_ABC).read_bytes() == b"abc"
    assert server.requests == ["/gone", "/wrong", "/right"]


def test_hub_addresses_follow_hf_endpoint(server):
    server.files["/owner/name/resolve/main/a.txt"] = b"abc"
    assert fetch([f"{HUB}/owner/name/resolve/main/a.txt"]).read_bytes() == b"abc"


@pytest.mark.parametrize(
    ("body", "cut_at", "sha256", "cause"),
    [
        (None, None, None, "404"),
        (b"", None, None, "empty"),
        (b"0123456789", 4, None, "cut short, at 4 of 10 bytes"),
        (b"\n<!DOCTYPE html><title>Quota exceeded</title>", None, None, "a web page"),
        (b"abd", None, SHA256_OF_ABC, "SHA-256"),
    ],
)
def test_a_bad_download_is_refused_and_not_cached(server, pauses, body, cut_at, sha256, cause):
    server.files["/a.txt"], server.cut_at["/a.txt"] = body, cut_at
    with pytest.raises(SentscopeError, match=cause):
        fetch([f"{server.url}/a.txt"], sha256)
    assert server.cached() == []
    assert len(server.requests) - 1 == len(pauses) == (3 if cut_at else 0)  # only a broken transfer is tried again


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_server_is_tried_again_after_longer_pauses(server, pauses, monkeypatch, status):
    def answer(handler):
        return handler.send_error(status) if len(pauses) < 2 and handler.path == "/a.txt" else as_usual(handler)

    as_usual = server.RequestHandlerClass.do_GET
    monkeypatch.setattr(server.RequestHandlerClass, "do_GET", answer)
    server.files["/a.txt"] = b"abc"
    assert fetch([f"{server.url}/gone", f"{server.url}/a.txt"]).read_bytes() == b"abc"
    assert pauses == [1, 4]
    assert server.requests == ["/gone", "/a.txt"]


def test_a_server_that_stays_down_is_given_up(server, pauses):
    with socket.socket() as never_listening:
        never_listening.bind(("127.0.0.1", 0))
        with pytest.raises(SentscopeError, match="refused"):
            fetch([f"http://127.0.0.1:{never_listening.getsockname()[1]}/a.txt"])
    assert pauses == [1, 4, 16]


def test_the_callers_check_can_refuse(server):
    def check(path):
        raise SentscopeError(f"{len(path.read_text().split())} rows")

    server.files["/a.txt"] = b"a b"
    with pytest.raises(SentscopeError, match="2 rows"):
        fetch([f"{server.url}/a.txt"], check=check)
    assert server.cached() == []


@pytest.fixture
def serve_glove(server, monkeypatch):
    def serve(members):
        with zipfile.ZipFile(archive := io.BytesIO(), "w") as zipped:
            for name in members:
                zipped.writestr(name, f"{name} 0.5\n")
        server.files["/stanfordnlp/glove/resolve/main/glove.6B.zip"] = archive.getvalue()

    for name, source in VECTOR_SOURCES.items():
        monkeypatch.setitem(VECTOR_SOURCES, name, replace(source, addresses=source.addresses[:1]))
    return serve


def test_vectors_of_two_sizes_come_from_one_download(server, serve_glove):
    serve_glove(["glove.6B.50d.txt", "glove.6B.300d.txt"])
    assert vectors_file("glove.6B.50d").read_text() == "glove.6B.50d.txt 0.5\n"
    assert vectors_file("glove.6B.300d").read_text() == "glove.6B.300d.txt 0.5\n"
    assert len(server.requests) == 1


def test_an_archive_of_one_file_stays_packed(serve_glove):
    serve_glove(["glove.6B.50d.txt"])
    assert zipfile.is_zipfile(vectors_file("glove.6B.50d"))


def test_an_archive_without_the_vectors_is_refused(server, serve_glove):
    serve_glove(["README"])
    with pytest.raises(SentscopeError, match=r"does not hold glove\.6B\.50d\.txt"):
        vectors_file("glove.6B.50d")
    assert server.cached() == []
