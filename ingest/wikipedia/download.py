"""Finding a wiki's dump on Wikimedia's server or a mirror, and fetching it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from datetime import date as Date
from pathlib import Path

import httpx

from relatum.core.errors import DownloadError, InputError
from relatum.core.progress import log
from relatum.files import downloads
from relatum.files.folders import cache_folder, free_bytes
from relatum.ingest.wikipedia.dump import BZIP2_RATIO

SERVER = "https://dumps.wikimedia.org"
EXPORTS = "other/mediawiki_content_current"
# An export also has talk and user pages. English Wikipedia's is 46 GB, where its dump of articles is 27.
EXPORT_SHARE = 0.58
# Jobs of a legacy run that hold every article, the quickest to read first.
JOBS = ("articlesmultistreamdump", "articlesmultistreamdumprecombine", "articlesdump")
# The server's names become file names here, so they must be plain ones.
DUMP_NAME = re.compile(r"\w[\w.-]*\.xml[\w-]*\.bz2", re.ASCII)


@dataclass(frozen=True)
class DumpFile:
    """One file of a dump."""

    folder: str
    name: str
    digest: tuple[str, str]
    size: int | None = None

    @property
    def url(self) -> str:
        return f"{self.folder}/{self.name}"


def download(
    wiki: str,
    *,
    date: str | None = None,
    mirror: str | None = None,
    check: Callable[[Path, int, float], None] = lambda *sizes: None,
) -> list[Path]:
    """The files of the wiki's newest finished dump, or that of `date`, fetched into the user's cache.

    `check` is first given that folder, the bytes to fetch, and about how many bytes of XML the articles have.
    """
    wiki = wiki.lower().replace("-", "_")
    if not re.fullmatch(r"[a-z][a-z0-9_]*", wiki):
        raise InputError(f"{wiki!r} is not a wiki's name. Names look like simplewiki, enwiki or dewiki.")
    if mirror and not mirror.lower().startswith(("http://", "https://")):
        raise InputError(f"The mirror {mirror!r} is not a web address. Start it with https://")
    day = None if date in (None, "latest") else _day(str(date))
    if day is None and date not in (None, "latest"):
        raise InputError(f"{date!r} is not a date. Write it as 20261001 or 2026-10-01.")
    with downloads.client() as client:
        server = _Server(client, (mirror or SERVER).rstrip("/"), wiki)
        day, parts = server.find(day)
        folder = cache_folder() / "dumps" / wiki / f"{day:%Y%m%d}"
        held = sum(path.stat().st_size for part in parts for path in folder.glob(f"{part.name}*"))
        size = sum(server.size(part, folder) for part in parts)
    if size > held:
        _check_room(folder, size - held)
        check(folder, size - held, size * BZIP2_RATIO * (EXPORT_SHARE if EXPORTS in parts[0].folder else 1))
    log.warning("Keeping the %s dump of %s in %s. You may delete it after the ingest.", wiki, day, folder)
    return [downloads.download(part.url, folder / part.name, digest=part.digest) for part in parts]


class _Server:
    """One wiki's runs, in both layouts: the legacy dumps, and the Content File Exports."""

    def __init__(self, client: httpx.Client, root: str, wiki: str) -> None:
        self.client, self.wiki = client, wiki
        # On the same date the legacy dump wins: it leaves out talk and user pages.
        self.layouts: dict[str, Callable[[str, Date], list[DumpFile]]] = {
            f"{root}/{wiki}": self._legacy,
            f"{root}/{EXPORTS}/{wiki}": self._export,
        }
        self.refusal: DownloadError | None = None

    def find(self, wanted: Date | None) -> tuple[Date, list[DumpFile]]:
        for day in [wanted] if wanted else self._listed() or _usual_days():
            for home, read in self.layouts.items():
                if parts := read(home, day):
                    return day, sorted(parts, key=lambda part: _numbers(part.name))
        listed = self._listed()
        if not listed:
            raise DownloadError(
                f"Found no dump of {self.wiki}. Check the wiki's name (such as simplewiki or enwiki), and "
                f"that a mirror's address is the folder that holds {self.wiki}/. {self.refusal or ''}".strip()
            )
        raise DownloadError(
            f"There is no finished dump of {self.wiki}{f' for {wanted}' if wanted else ''}. The server has "
            f"runs of {', '.join(map(str, listed[:8]))}. Try another `date=` or `mirror=`."
        )

    def size(self, part: DumpFile, folder: Path) -> int:
        if (folder / part.name).exists():
            return (folder / part.name).stat().st_size
        return part.size or downloads.size_of(downloads.get(self.client, part.url, method="HEAD")) or 0

    def _listed(self) -> list[Date]:
        """The dates of the runs, newest first."""
        pages = [self._get(f"{home}/") for home in self.layouts]
        names = re.findall(r"\b(\d{4}-?\d\d-?\d\d)/?[\"']", " ".join(page.text for page in pages if page))
        return sorted({day for name in names if (day := _day(name))}, reverse=True)

    def _legacy(self, home: str, day: Date) -> list[DumpFile]:
        folder, stem = f"{home}/{day:%Y%m%d}", f"{self.wiki}-{day:%Y%m%d}"
        status = self._get(f"{folder}/dumpstatus.json")
        if status is None:
            # The list grows while the run goes on, so only the dump in one file is known to be whole.
            parts = self._summed(folder, f"{stem}-sha1sums.txt", "sha1")
            return [part for part in parts if part.name == f"{stem}-pages-articles-multistream.xml.bz2"]
        try:
            jobs = status.json()["jobs"]
            done = (jobs[job]["files"] for job in JOBS if jobs.get(job, {}).get("status") == "done")
            return [
                DumpFile(folder, _plain(name), ("sha1", str(file["sha1"])), int(file["size"]))
                for name, file in next(done, {}).items()
                if ".xml" in name
            ]
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise DownloadError(
                f"The dumpstatus.json of {stem} is not in the known form. Try another `date=` or `mirror=`."
            ) from error

    def _export(self, home: str, day: Date) -> list[DumpFile]:
        return self._summed(f"{home}/{day}/xml/bzip2", "SHA256SUMS", "sha256")

    def _summed(self, folder: str, name: str, algorithm: str) -> list[DumpFile]:
        """The dump files in a list of checksums."""
        sums = self._get(f"{folder}/{name}")
        lines = re.findall(
            r"^([0-9a-fA-F]{40,64}) +\*?(?:\./)?(.*\.xml.*\.bz2)\s*$", sums.text if sums else "", re.M
        )
        return [DumpFile(folder, _plain(file), (algorithm, digest)) for digest, file in lines]

    def _get(self, url: str) -> httpx.Response | None:
        try:
            return downloads.get(self.client, url)
        except downloads.Unavailable as error:
            self.refusal = self.refusal or error
            return None


def _day(text: str) -> Date | None:
    try:
        return Date.fromisoformat(text)
    except ValueError:
        return None


def _usual_days() -> list[Date]:
    """The days on which the runs of the last months began, for a server that lists no folders."""
    days = (datetime.now(UTC).date() - timedelta(days=back) for back in range(100))
    return [day for day in days if day.day in (1, 20)]


def _plain(name: str) -> str:
    if not DUMP_NAME.fullmatch(name):
        raise DownloadError(f"The server lists {name!r}, which is not a dump's name. Try another `mirror=`.")
    return name


def _numbers(name: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", name)]


def _check_room(folder: Path, needed: int) -> None:
    if needed > (free := free_bytes(folder)):
        raise DownloadError(
            f"The dump needs {needed / 1e9:.1f} GB more in {folder}, and {free / 1e9:.1f} GB are free. Make "
            "room, or download the files to another disk and pass their paths."
        )
