import os
import shutil
import subprocess
import sys

import pytest
from filelock import FileLock
from generated_wiki import write_dump
from real_data import DATA, data, unavailable

import relatum


@pytest.fixture(scope="session", autouse=True)
def _private_folders(tmp_path_factory):
    """Keep the tests away from the user's own store and caches."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RELATUM_STORE", str(home / "store"))
        patch.setenv("XDG_CACHE_HOME", str(home / "cache"))
        patch.setenv("XDG_DATA_HOME", str(home / "data"))
        if (DATA / "nltk_data").exists():
            # NLTK refuses files that other accounts can write, so it gets a copy.
            shutil.copytree(DATA / "nltk_data", home / "nltk_data", copy_function=shutil.copyfile)
            patch.setenv("NLTK_DATA", str(home / "nltk_data"))
            patch.setattr("nltk.data.path", [str(home / "nltk_data")])
        yield


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Gives this process its own copy of a store that the first to ask for it builds, from `base`."""
    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root

    def built(name, base, add):
        own = tmp_path_factory.mktemp(name) / "store"
        with FileLock(root / f"{name}.lock"):
            if (root / f"{name}.built").exists():
                return shutil.copytree(root / f"{name}.built", own)
            with relatum.open(shutil.copytree(base, own) if base else own) as kb:
                add(kb)
            shutil.copytree(own, root / f"{name}.built")
        return own

    return built


@pytest.fixture(scope="session")
def wordnet_store(built):
    """The folder of a store with WordNet 3.0. Tests that write must copy it."""
    return built("wordnet", None, lambda kb: kb.ingest_wordnet())


@pytest.fixture(scope="session")
def kb(wordnet_store):
    return relatum.open(wordnet_store)


@pytest.fixture(scope="session")
def full_store(built, wordnet_store):
    """The folder of a store with WordNet and 26,000 real Wikipedia articles, with their text."""
    dumps = sorted(data("wikipedia").glob("*.xml.bz2"))
    return built("full", wordnet_store, lambda kb: kb.ingest_wikipedia(dumps))


@pytest.fixture(scope="session")
def full_kb(full_store):
    return relatum.open(full_store)


@pytest.fixture(scope="session")
def lexicon_kb(built, wordnet_store):
    """WordNet, with the Open Multilingual Wordnet's French and Italian."""
    files = [path for code in ("fra", "ita") for path in data("lexicons").glob(f"*-{code}.tab.gz")]
    return relatum.open(built("lexicons", wordnet_store, lambda kb: kb.ingest_lexicon(files)))


@pytest.fixture(scope="session")
def cli():
    """Run `relatum` as a process: `cli("score", "dog", "cat", store=folder)`."""

    def run(*arguments, store=None, stdin="", env=None):
        command = [sys.executable, "-m", "relatum.cli", *map(str, arguments)]
        command += ["--store", str(store)] if store else []
        done = subprocess.run(
            command, input=stdin, capture_output=True, encoding="utf-8", env={**os.environ, **(env or {})}
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def nltk_wordnet():
    data("nltk_data")
    from nltk.corpus import wordnet

    return wordnet


@pytest.fixture
def gold(monkeypatch):
    """The folder of real gold sets, as `$RELATUM_DATASETS`."""
    monkeypatch.setenv("RELATUM_DATASETS", str(data("gold")))
    return data("gold")


@pytest.fixture
def write(tmp_path):
    def write(text, name="pairs.csv"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def wiki_dump(tmp_path_factory, wordnet_store):
    return write_dump(wordnet_store, tmp_path_factory.mktemp("dump") / "wiki.xml")


@pytest.fixture(scope="session")
def wiki_store(built, wordnet_store, wiki_dump):
    """The folder of a store with WordNet and a small generated wiki, with its text."""
    return built("wiki", wordnet_store, lambda kb: kb.ingest_wikipedia(wiki_dump))


@pytest.fixture(scope="session")
def wiki_kb(wiki_store):
    return relatum.open(wiki_store)


@pytest.fixture(scope="session")
def minilm(tmp_path_factory):
    """A folder with all-MiniLM-L6-v2 in ONNX, and the settings of its original."""
    from huggingface_hub import snapshot_download

    folder = tmp_path_factory.mktemp("models") / "minilm"
    try:
        snapshot_download(
            "Xenova/all-MiniLM-L6-v2", allow_patterns=["*.json", "*.md", "onnx/*"], local_dir=folder
        )
        settings = ["modules.json", "1_Pooling/*", "sentence_bert_config.json"]
        snapshot_download("sentence-transformers/all-MiniLM-L6-v2", allow_patterns=settings, local_dir=folder)
    except OSError:
        unavailable("needs the model all-MiniLM-L6-v2 from the Hugging Face hub")
    return folder


@pytest.fixture(scope="session")
def model_store(built, wiki_store, minilm):
    """The folder of a store with WordNet, the generated wiki and MiniLM."""
    return built("model", wiki_store, lambda kb: kb.ingest_vectors(minilm))


@pytest.fixture(scope="session")
def model_kb(model_store):
    return relatum.open(model_store)
