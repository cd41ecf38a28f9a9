"""The download, against a server on loopback that imitates Zenodo's records API."""

import hashlib
import json
import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from stylechange.experiments import zenodo as module
from stylechange.experiments.running import find_corpus
from stylechange.experiments.zenodo import RecordUnavailableError, download_record
from stylechange.pan.corpora import read_corpus
from stylechange.utils.errors import InputError

RECORD, CONTENT = "/api/records/4589145", "/content"


class Handler(BaseHTTPRequestHandler):
    """Answers with the faults that are queued for a path, and then properly."""

    def do_GET(self):
        server = self.server
        server.agents.append(self.headers["User-Agent"])
        fault = server.faults[self.path].pop(0) if server.faults[self.path] else 200
        if fault == "silence":
            self.rfile.read()  # Until the client gives up.
            return
        listing = json.dumps({"files": server.files}).encode()
        body = listing if self.path == RECORD else server.content
        self.send_response(fault if isinstance(fault, int) else 200)
        if fault == 429:
            self.send_header("Retry-After", "47")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write({"cut": body[:20], "garbled": body[::-1]}.get(fault, body))

    def log_message(self, *arguments):
        pass


@pytest.fixture
def waits(monkeypatch):
    """Record the delays between retries instead of sleeping."""
    seconds = []
    monkeypatch.setattr("time.sleep", seconds.append)
    return seconds


@pytest.fixture
def zenodo(corpus_directory, tmp_path, monkeypatch, waits):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("ZENODO_URL", address)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("STYLECHANGE_CACHE", str(tmp_path / "cache"))
        content = Path(shutil.make_archive(tmp_path / "pan", "zip", corpus_directory)).read_bytes()
        checksum = f"md5:{hashlib.md5(content).hexdigest()}"
        file = {"key": "../any.zip", "checksum": checksum, "links": {"self": address + CONTENT}}
        server.content, server.files, server.agents = content, [file], []
        server.faults = {RECORD: [], CONTENT: []}
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_download_record_caches_corpus(zenodo, sample):
    assert read_corpus(download_record(), "train") == sample["train"][:40]
    assert [file.name for file in download_record().iterdir()] == ["any.zip"]
    assert len(zenodo.agents) == 2 and all(a.startswith("stylechange/") for a in zenodo.agents)


@pytest.mark.parametrize("path", [RECORD, CONTENT])
def test_find_corpus_respects_retry_after(zenodo, waits, path):
    zenodo.faults[path] = [503, 429, 429]
    assert (find_corpus(None) / "any.zip").read_bytes() == zenodo.content
    assert waits == [47, 47]


@pytest.mark.parametrize("path", [RECORD, CONTENT])
def test_find_corpus_retries_timeout(zenodo, path, monkeypatch):
    monkeypatch.setattr(module, "TIMEOUT_SECONDS", 0.3)
    zenodo.faults[path] = ["silence"]
    assert (find_corpus(None) / "any.zip").read_bytes() == zenodo.content


@pytest.mark.parametrize("path", [RECORD, CONTENT])
@pytest.mark.parametrize("fault", [429, 500, 404, "silence", "cut", "garbled"])
def test_find_corpus_raises_on_persistent_failure(zenodo, monkeypatch, path, fault):
    if fault == "silence":
        monkeypatch.setattr(module, "TIMEOUT_SECONDS", 0.1)
    zenodo.faults[path] = [fault] * 10
    with pytest.raises(InputError, match="Try again"):
        find_corpus(None)
    assert not list(module.get_download_directory().parent.iterdir())


@pytest.mark.parametrize("closed", [RECORD, CONTENT, "no files"])
def test_find_corpus_reports_restricted_record(zenodo, closed, capsys):
    zenodo.faults[closed] = [403]
    if closed == "no files":
        zenodo.files = []
    assert find_corpus(None) is None
    assert "zenodo.org/records/4589145 and pass it as DATA" in capsys.readouterr().out


def test_find_corpus_returns_none_when_unreachable(zenodo, monkeypatch):
    with socket.socket() as deaf:  # It holds a port, but doesn't listen.
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ZENODO_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(RecordUnavailableError, match="can't be reached"):
            download_record()
