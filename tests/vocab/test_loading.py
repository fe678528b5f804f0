import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import cfl_opt as cfl
from cfl_opt.vocab.loading import load_subject

hub = pytest.importorskip("huggingface_hub")

ANSWERS = {
    "gated": (401, {"X-Error-Code": "GatedRepo"}, "it is gated. Accept its terms"),
    "mistyped": (401, {}, "no such model. Check the spelling"),
    "empty": (404, {"X-Error-Code": "EntryNotFound"}, "has no tokenizer.json, tokenizer.model or"),
    "blocked": (403, {}, "out of reach or refuses .403"),
}


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        status, headers, _ = ANSWERS[self.path.split("/")[2]]
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def address():
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("name", ANSWERS)
def test_the_reason_why_the_hub_gives_no_file(address, tmp_path, monkeypatch, name):
    local = partial(hub.hf_hub_download, endpoint=address, cache_dir=tmp_path, token=False)
    monkeypatch.setattr(hub, "hf_hub_download", local)
    with pytest.raises(cfl.InputError, match=ANSWERS[name][2]):
        load_subject(f"someone/{name}")


@pytest.mark.parametrize("name", ["nonesuch.json", "nonesuch.model", "nonesuch.tiktoken"])
def test_the_name_of_a_file_is_not_sought_on_the_hub(name):
    with pytest.raises(cfl.InputError, match=f"cannot read {name}"):
        load_subject(name)


def test_a_folder_without_a_tokeniser(tmp_path):
    with pytest.raises(cfl.InputError, match="name the tokeniser's file"):
        load_subject(tmp_path)
