"""HTTP requests with retries, and downloads that resume and are checked against a hash."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

import httpx
from filelock import FileLock

from relatum.core import __version__
from relatum.core.errors import DownloadError
from relatum.core.progress import log, task
from relatum.files.opening import digest

T = TypeVar("T")

ATTEMPTS = 6
FIRST_WAIT = 1.0
LONGEST_WAIT = 300.0
SAY_WHO = "Wikimedia allows 10 requests a minute, or 200 if $RELATUM_CONTACT holds your address"


class Unavailable(DownloadError):
    """The server has no such file, or does not offer it."""


class Transient(DownloadError):
    """A temporary failure, perhaps with the seconds that the server asks us to wait."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class _Unreachable(Transient):
    """No connection could be made."""


def contact() -> str:
    return " ".join(os.environ.get("RELATUM_CONTACT", "").split())


def client() -> httpx.Client:
    """A client that names itself as Wikimedia asks, with the contact in `$RELATUM_CONTACT`."""
    about = quote(contact() or "a semantic relatedness library", safe=" @:/?=&#+,;<>%")
    headers = {"User-Agent": f"relatum/{__version__} ({about})"}
    try:
        return httpx.Client(headers=headers, timeout=httpx.Timeout(60, connect=15), follow_redirects=True)
    except (ValueError, httpx.InvalidURL):  # The message would hold the proxy's password.
        raise DownloadError(
            "The proxy in $ALL_PROXY, $HTTPS_PROXY or $HTTP_PROXY must start with http://, https:// or socks5://."
        ) from None


def retrying(attempt: Callable[[], T], progress: Callable[[], int] = int) -> T:
    """Call `attempt` again after each `Transient` failure, with waits that double.

    The count of failures starts afresh whenever `progress()` has grown. A server that has never been
    reached is not waited for.
    """
    failures, furthest, reached = 0, 0, False
    while True:
        try:
            return attempt()
        except Transient as error:
            reached |= not isinstance(error, _Unreachable)
            failures, furthest = (1, progress()) if progress() > furthest else (failures + 1, furthest)
            wait = FIRST_WAIT * 2 ** (failures - 1) if error.wait is None else error.wait
            if not reached:
                advice = "Check the address and your connection."
            elif wait > LONGEST_WAIT:
                advice = f"It asks for a wait of {wait / 60:.0f} minutes: try again then."
            elif failures >= ATTEMPTS:
                advice = f"That was the last of {ATTEMPTS} attempts: try again later."
            else:
                log.warning("%s. Trying again in %.0f s.", error, wait)
                time.sleep(wait)
                continue
            raise DownloadError(f"{error}. {advice}") from error


def request(client: httpx.Client, url: str, method: str = "GET", **options: Any) -> httpx.Response:
    """One attempt at a successful response."""
    with _stream(client, method, url, **options) as response:
        _check(response, url)
        response.read()
        return response


def get(client: httpx.Client, url: str, *, method: str = "GET") -> httpx.Response:
    return retrying(partial(request, client, url, method))


def download(url: str, path: Path, *, digest: tuple[str, str] | None = None) -> Path:
    """Fetch `url` to `path`, unless it is there. `digest` is a hashlib algorithm and the file's hex digest.

    The file appears only when it is whole and checked. An interrupted download resumes.
    """
    part = path.with_name(f"{path.name}.part")
    try:
        if _matches(path, digest):
            return path
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.parent / ".download.lock"), client() as session:
            if _matches(path, digest):  # Another process held the lock, and fetched it.
                return path
            # A part left by an earlier run may be of another version, so a mismatch is tried again.
            for _ in range(2 if part.exists() else 1):
                retrying(partial(_append, session, url, part, path.name), partial(_size, part))
                if _matches(part, digest):
                    return part.replace(path)
                part.unlink()
    except OSError as error:
        raise DownloadError(
            f"Cannot write {path}: {error.strerror}. Make sure that the folder is writable and has room."
        ) from error
    raise DownloadError(f"{_shown(url)} does not match its checksum. Try again, or use another mirror.")


def _matches(path: Path, expected: tuple[str, str] | None) -> bool:
    return path.exists() and (not expected or digest(path, expected[0]) == expected[1].lower())


def _size(part: Path) -> int:
    return part.stat().st_size if part.exists() else 0


def _append(session: httpx.Client, url: str, part: Path, name: str) -> None:
    have = _size(part)
    headers = {"Accept-Encoding": "identity", **({"Range": f"bytes={have}-"} if have else {})}
    with _stream(session, "GET", url, headers=headers) as response:
        if have and response.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
            return
        _check(response, url)
        resumed = response.status_code == httpx.codes.PARTIAL_CONTENT
        with (
            part.open("ab" if resumed else "wb") as file,
            task(f"{'Resuming' if resumed else 'Downloading'} {name}", size_of(response)) as advance,
        ):
            for block in response.iter_bytes():
                advance(file.write(block))


def size_of(response: httpx.Response) -> int | None:
    length: str = response.headers.get("Content-Length", "")
    return int(length) if length.isdecimal() else None


@contextmanager
def _stream(client: httpx.Client, method: str, url: str, **options: Any) -> Iterator[httpx.Response]:
    try:
        with client.stream(method, url, **options) as response:
            yield response
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
        raise _Unreachable(f"Cannot reach {_shown(url)}: {error}") from error
    except (httpx.TimeoutException, httpx.NetworkError, httpx.RemoteProtocolError) as error:
        raise Transient(f"The connection to {_shown(url)} broke: {error}") from error
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise DownloadError(f"Cannot fetch {url}: {str(error).rstrip('.')}. Check the address.") from error


def _check(response: httpx.Response, url: str) -> None:
    answer = f"{_shown(url)} answered {response.status_code} {response.reason_phrase}"
    if response.status_code == httpx.codes.TOO_MANY_REQUESTS and not contact():
        answer += f". {SAY_WHO}"
    if response.status_code == httpx.codes.TOO_MANY_REQUESTS or response.is_server_error:
        raise Transient(answer, retry_after(response))
    if response.status_code == httpx.codes.FORBIDDEN:
        raise Unavailable(f"{answer}. Wikimedia asks who is calling: set $RELATUM_CONTACT to your address.")
    if not response.is_success:
        missing = response.status_code in (httpx.codes.NOT_FOUND, httpx.codes.GONE)
        raise (Unavailable if missing else DownloadError)(f"{answer}. Check the address.")


def _shown(url: str) -> str:
    """The address without any password."""
    return str(httpx.URL(url).copy_with(userinfo=b""))


def retry_after(response: httpx.Response) -> float | None:
    """The wait that the server asks for, in seconds. Its header holds either those or a date."""
    header = response.headers.get("Retry-After", "")
    if header.isdecimal():
        return float(header)
    with suppress(ValueError):
        return max(parsedate_to_datetime(header).timestamp() - time.time(), 0)
    return None
