import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        path = self.path.partition("?")[0]
        self.server.requests.append(path)
        body = self.server.files.get(path)
        self.send_response(404 if body is None else 200)
        self.send_header("Content-Length", str(len(body or b"")))
        absent = {"X-Error-Code": "EntryNotFound"}  # as the hub says it
        for name, value in (absent if body is None else self.server.headers.get(path, {})).items():
            self.send_header(name, value)
        self.end_headers()
        return (body or b"")[: self.server.cut_at.get(path)]

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    """A loopback server that stands in for the hub, with an empty download cache. Fill `files` by path."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.files, server.cut_at, server.headers, server.requests = {}, {}, {}, []
    server.url = f"http://127.0.0.1:{server.server_port}"
    server.cached = lambda: sorted(path.name for path in (tmp_path / "cache" / "downloads").glob("*"))
    monkeypatch.setenv("SENTSCOPE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()
