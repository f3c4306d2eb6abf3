"""The examples in the README, the docs and the docstrings run."""

import doctest
import importlib
import re
import shlex
import shutil

import pytest
import reference
from examples import run_examples
from real_data import ROOT, data
from source_files import MODULES

import relatum
from relatum.measures import registry

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def docs_store(wiki_store, tmp_path_factory):
    return shutil.copytree(wiki_store, tmp_path_factory.mktemp("docs") / "store")


@pytest.fixture
def as_a_reader(docs_store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RELATUM_STORE", str(docs_store))
    monkeypatch.setattr(registry, "registered", {})


@pytest.mark.usefixtures("as_a_reader")
@pytest.mark.parametrize(
    ("page", "kind"),
    [(page, kind) for page in PAGES for kind in ("python", "python data") if blocks(page, kind)],
    ids=lambda value: getattr(value, "name", value),
)
def test_python_examples(page, kind, monkeypatch):
    """A block marked "python data" reads a published data set."""
    if kind == "python data":
        monkeypatch.setenv("RELATUM_DATASETS", str(data("gold")))
    names = {"relatum": relatum, "kb": relatum.open()}
    for block in blocks(page, kind):
        exec(compile(block, page.name, "exec"), names)


@pytest.mark.parametrize("page", [page for page in PAGES if page.name in ("README.md", "getting-started.md")])
def test_a_newcomers_commands_print_what_the_page_shows(page, cli, wordnet_store):
    sessions = re.findall(
        r"^\$ relatum (.*)\n((?:[^$].*\n)*)", "".join(blocks(page, "console")), re.MULTILINE
    )
    assert sessions
    for command, shown in sessions:
        assert cli(*shlex.split(command), store=wordnet_store).stdout == shown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, section in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if section:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8").lower(), re.MULTILINE)
            assert section in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


@pytest.mark.parametrize(
    "name",
    [name for name, path in MODULES.items() if ">>>" in path.read_text("utf-8") and name != "relatum.engine"],
)
def test_docstrings(name):
    result = doctest.testmod(importlib.import_module(name))
    assert result.attempted and not result.failed


@pytest.mark.usefixtures("as_a_reader")
def test_the_engines_examples(tmp_path):
    run_examples(tmp_path, on_server=False, kb=relatum.open())


def test_every_method_of_the_engine_has_an_example():
    public = [name for name in vars(relatum.Engine) if name[0] != "_"]
    assert all(">>>" in getattr(relatum.Engine, name).__doc__ for name in public)


def test_the_reference_page_is_that_of_the_docstrings():
    assert reference.PAGE.read_text("utf-8") == reference.page(), "run: make reference"
