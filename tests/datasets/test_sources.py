"""Downloads, from a server on loopback."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import cfl_opt as cfl
from cfl_opt.datasets import fetch, sources

CONTENT = b"down the rabbit hole\r\n" * 100


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        if self.path == "/silent":
            return
        self.send_response(404 if self.path == "/missing" else 200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write({"/wrong": CONTENT.upper(), "/cut": CONTENT[:50]}.get(self.path, CONTENT))

    def log_message(self, *arguments):
        pass


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(sources.platformdirs, "user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.delenv("CFL_OPT_DATA", raising=False)
    return tmp_path / "cache" / "data"


@pytest.fixture
def serve(cache, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = 0
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

        def at(path):
            url = f"http://127.0.0.1:{server.server_port}/{path}"
            checksum = f"sha256:{hashlib.sha256(CONTENT).hexdigest()}"
            source = sources.Source("alice29.txt", url, checksum)
            monkeypatch.setattr(sources, "SOURCES", {"alice29": source})
            return server

        yield at
        server.shutdown()


def test_a_file_is_downloaded_once_and_again_if_the_cache_is_damaged(serve, cache):
    server = serve("good")
    assert fetch("alice29") == fetch("alice29") == cache / "alice29.txt"
    assert server.requests == 1
    (cache / "alice29.txt").write_bytes(CONTENT[:9])
    assert fetch("alice29").read_bytes() == CONTENT
    assert cfl.datasets.text("alice29") == "down the rabbit hole\n" * 100


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("wrong", "wrong checksum"),
        ("cut", "connection failed"),
        ("silent", "connection failed"),
        ("missing", "404"),
    ],
)
def test_a_failed_download_leaves_nothing_and_says_what_to_put_where(path, cause, serve, cache):
    serve(path)
    with pytest.raises(cfl.InputError, match=cause) as refusal:
        fetch("alice29")
    assert f"/{path} as alice29.txt in {cache}" in str(refusal.value)
    assert "\n" not in str(refusal.value)
    assert not list(cache.iterdir())


def test_the_users_folders_come_first_and_are_verified(serve, tmp_path, monkeypatch):
    server, named, given = serve("good"), tmp_path / "named", tmp_path / "given"
    for folder in (named, given):
        folder.mkdir()
        (folder / "alice29.txt").write_bytes(CONTENT)
    monkeypatch.setenv("CFL_OPT_DATA", str(named))
    assert fetch("alice29").parent == fetch("alice29", tmp_path).parent == named
    assert fetch("alice29", given).parent == given
    edited = CONTENT.replace(b"\r", b"")
    (named / "alice29.txt").write_bytes(edited)
    with pytest.raises(cfl.InputError, match="wrong checksum"):
        fetch("alice29")
    assert (named / "alice29.txt").read_bytes() == edited
    assert server.requests == 0


def test_the_message_names_the_users_folder(serve, tmp_path, monkeypatch):
    serve("silent")
    monkeypatch.setenv("CFL_OPT_DATA", str(tmp_path / "texts"))
    with pytest.raises(cfl.InputError) as refusal:
        fetch("alice29")
    assert str(refusal.value).endswith(f"as alice29.txt in {tmp_path / 'texts'}")


@pytest.mark.parametrize("function", ["benchmark", "documents", "fetch", "text", "word_counts"])
def test_an_unknown_name_is_refused(function):
    with pytest.raises(cfl.InputError, match="'alice': choose from"):
        getattr(cfl.datasets, function)("alice")
