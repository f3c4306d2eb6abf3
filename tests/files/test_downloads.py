import hashlib
import random
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from types import SimpleNamespace

import pytest
from web_server import Reply, WebServer

from relatum import DownloadError
from relatum.files import downloads

BODY = random.Random(0).randbytes(200_000)
DIGEST = ("sha256", hashlib.sha256(BODY).hexdigest())


@pytest.fixture
def server():
    with WebServer({"/file": BODY}) as server:
        yield server


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    waits = []
    monkeypatch.setattr(downloads, "time", SimpleNamespace(sleep=waits.append, time=time.time))
    return waits


def get(server, path="/file", **params):
    with downloads.client() as client:
        return downloads.retrying(lambda: downloads.request(client, server.url + path, params=params))


def fetch(server, folder):
    return downloads.download(f"{server.url}/file", folder / "file", digest=DIGEST)


def ranges(server):
    return [request.headers.get("Range") for request in server.requests]


def test_the_client_names_itself_and_a_contact_stays_in_its_header(server, monkeypatch):
    monkeypatch.setenv("RELATUM_CONTACT", "zoë@example.org\r\nX-Other: 1")
    get(server, title="a&b=c")
    (request,) = server.requests
    assert request.headers["User-Agent"].startswith("relatum/0.")
    assert request.headers["User-Agent"].endswith("(zo%C3%AB@example.org X-Other: 1)")
    assert request.query == {"title": "a&b=c"}


def test_redirects_are_followed(server):
    server.files["/old"] = Reply(301, headers={"Location": "/file"})
    assert get(server, "/old").content == BODY


def test_a_busy_server_is_given_the_time_that_it_asks_for(server, waits):
    date = formatdate(time.time() + 100, usegmt=True)
    server.faults["/file"] = [
        Reply(503),
        Reply(500, headers={"Retry-After": "soon"}),
        Reply(429, headers={"Retry-After": 7}),
        Reply(429, headers={"Retry-After": date}),
    ]
    assert get(server).content == BODY
    assert waits == [1, 2, 7, pytest.approx(100, abs=30)]


@pytest.mark.parametrize(
    ("reply", "message", "requests"),
    [
        (Reply(503), "503", downloads.ATTEMPTS),
        (Reply(429, headers={"Retry-After": 3600}), "60 minutes", 1),
        (Reply(404), "404", 1),
        (Reply(403), "RELATUM_CONTACT", 1),
    ],
)
def test_giving_up_names_the_cause(server, tmp_path, reply, message, requests):
    server.files["/file"] = reply
    with pytest.raises(DownloadError, match=message):
        get(server)
    with pytest.raises(DownloadError, match=message):
        fetch(server, tmp_path)
    assert len(server.requests) == 2 * requests


def test_a_server_that_is_down_fails_at_once_and_shows_no_password(tmp_path, waits):
    with WebServer() as server:
        server.url = server.url.replace("//", "//me:secret@")
    for attempt in (lambda: get(server), lambda: fetch(server, tmp_path)):
        with pytest.raises(DownloadError, match="Cannot reach") as error:
            attempt()
        assert "secret" not in str(error.value)
    assert not waits


def test_a_verified_file_needs_no_request_and_a_damaged_one_is_fetched_again(server, tmp_path):
    path = fetch(server, tmp_path)
    assert fetch(server, tmp_path) == path
    assert len(server.requests) == 1
    path.write_bytes(b"damaged")
    assert fetch(server, tmp_path).read_bytes() == BODY


def test_a_download_survives_any_number_of_cuts_while_it_advances(server, tmp_path):
    server.faults["/file"] = [10_000] * 12
    assert fetch(server, tmp_path).read_bytes() == BODY
    assert ranges(server) == [None, *(f"bytes={10_000 * cuts}-" for cuts in range(1, 13))]


def test_the_next_run_resumes_one_that_failed(server, tmp_path):
    server.faults["/file"] = [50_000, Reply(404)]
    with pytest.raises(DownloadError):
        fetch(server, tmp_path)
    assert not (tmp_path / "file").exists()
    assert fetch(server, tmp_path).read_bytes() == BODY
    assert ranges(server)[-1] == "bytes=50000-"


@pytest.mark.parametrize("left", [BODY[:99], BODY, BODY + b"more", b"another file"], ids=len)
@pytest.mark.parametrize("supported", [True, False])
def test_whatever_an_earlier_run_left_the_result_is_right(server, tmp_path, left, supported):
    server.ranges = supported
    (tmp_path / "file.part").write_bytes(left)
    assert fetch(server, tmp_path).read_bytes() == BODY
    assert not (tmp_path / "file.part").exists()


def test_a_wrong_checksum_leaves_no_file(server, tmp_path):
    server.files["/file"] = BODY[::-1]
    with pytest.raises(DownloadError, match="does not match its checksum"):
        fetch(server, tmp_path)
    assert not list(tmp_path.glob("file*"))


def test_simultaneous_downloads_fetch_once(server, tmp_path):
    with ThreadPoolExecutor(3) as pool:
        paths = list(pool.map(lambda _: fetch(server, tmp_path), range(3)))
    assert paths[0].read_bytes() == BODY
    assert len(server.requests) == 1


def test_a_folder_that_cannot_be_made_is_named(server, tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(DownloadError, match="Cannot write"):
        fetch(server, tmp_path / "taken")


def test_a_socks_proxy_is_taken_and_another_kind_is_named(monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks5://127.0.0.1:1")
    with downloads.client() as client:  # It connects to nothing until it is used.
        assert client.trust_env
    monkeypatch.setenv("ALL_PROXY", "gopher://me:secret@127.0.0.1:1")
    with pytest.raises(DownloadError, match=r"^The proxy in \$ALL_PROXY[^@]*$"):
        downloads.client()
