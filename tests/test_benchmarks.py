"""Every benchmark script runs, on a small share of its work. No time is checked."""

import bz2
import os
import shutil
import subprocess
import sys

import pytest
from neo4j_server import missing_tools
from real_data import ROOT, data, unavailable
from small_graph import write_small_graph

# Each script's arguments, and a piece of its last row.
SCRIPTS = {
    "annotate": ("--store {wiki} --dump {packed} --folder {folder}", "left out of the ingest"),
    "databases": ("--store {small}", "| wup |"),
    "embedded_load": ("--articles 500", "| 500 |"),
    "embeddings": ("--store {wiki} --peer {model}", "pairs of 200 words"),
    "evaluation": ("--store {wiki} --sets mc30 --terms 100", "`extract`"),
    "fit_annotate": ("--store {wiki} --dump {packed} --folder {folder}", "ARTICLES = {"),
    "fit_hybrid": ("report {packed} --folder {folder}", "| `hybrid-sim` | all |"),
    "generate_dump": ("{folder} --articles 50", "pages-articles2.xml"),
    "gloss_ablation": ("--store {wiki}", "| `gloss-vector` |"),
    "interfaces": ("--store {wiki} -m wup --call labels", "to 100 labels"),
    "jobs": ("--store {model}", "titles, queries a second"),
    "match_scale": ("--store {wiki}", "| 200 |"),
    "nearest": ("--store {wiki} -m wup --queries 2", "| `wup` |"),
    "phenotypes": ("", "cross-validated"),
    "pretrained": ("--store {model}", "| `hybrid` |"),
    "reproduce": ("--store {wiki}", "Sources:"),
    "scale": ("--articles 300", "Memory after scoring"),
    "soak": ("--store {wiki}", "equalled the serial one"),
    "text_measures": ("--store {wiki}", "| esa |"),
    "wikipedia_ingest": ("--dump {dump}", "with text and its index"),
    "wikipedia_measures": ("--store {wiki} --words 2", "wikiwalk, per new word"),
    "wikiwalk_table": ("--store {wiki} --dataset mc30", "| `all` |"),
    "wordnet": ("--store {wiki}", "first run"),
}
READ_PUBLISHED_DATA = (
    "annotate evaluation fit_annotate fit_hybrid gloss_ablation jobs match_scale phenotypes pretrained "
    "reproduce text_measures wikiwalk_table wordnet"
)


def test_every_script_is_listed():
    assert {path.stem for path in ROOT.glob("benchmarks/*.py")} == {*SCRIPTS, "harness", "products"}


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_script_runs(script, wordnet_store, wiki_store, wiki_dump, tmp_path, request):
    environment = {**os.environ, "BENCHMARK_SCALE": "0.002", "PYTHONUTF8": "1"}
    if script in READ_PUBLISHED_DATA.split():
        environment["RELATUM_DATASETS"] = str(data("gold"))
    if script == "databases" and missing_tools():
        unavailable("needs Java and Maven to run Neo4j")
    arguments, wanted = SCRIPTS[script]
    places = {"wiki": wiki_store, "dump": wiki_dump, "folder": tmp_path, "packed": tmp_path / "wiki.xml.bz2"}
    places["small"] = write_small_graph(tmp_path / "small")
    if "{model}" in arguments:
        places["model"] = request.getfixturevalue("model_store")
    if "{packed}" in arguments:
        places["packed"].write_bytes(bz2.compress(wiki_dump.read_bytes()))
    if script == "fit_hybrid":
        shutil.copytree(wordnet_store, tmp_path / "0")
    command = [
        sys.executable,
        ROOT / f"benchmarks/{script}.py",
        *(word.format(**places) for word in arguments.split()),
    ]
    done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert wanted in done.stdout
