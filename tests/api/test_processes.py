"""Long-lived processes, real caps on memory and time, and machines with nowhere to write."""

import gc
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from dumps import dump, page

import relatum
from relatum.measures.vectors import memory
from relatum.tasks import first_run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits")


def run(code, *arguments, gigabytes=2, seconds=150, **environment):
    """The output of a script that may fill this much memory."""
    cap = f"import resource; resource.setrlimit(resource.RLIMIT_DATA, ({int(gigabytes * 2**30)},) * 2)\n"
    command = [sys.executable, "-c", cap + code, *map(str, arguments)]
    environment = os.environ | {"NUMBA_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"} | environment
    done = subprocess.run(command, capture_output=True, text=True, timeout=seconds, env=environment)
    assert done.returncode == 0, done.stderr
    return done.stdout


PAST_THE_LIMITS = """
import sys, networkx, relatum
kb, other = relatum.open(sys.argv[1]), relatum.open(sys.argv[2])
words = [f"w{i}" for i in range(200_001)]
parts = networkx.DiGraph([(i + 1, i, {"relation": "part_of"}) for i in range(2000)])
for job in (
    lambda: kb.score("x" * 1001, "dog"),
    lambda: kb.score_texts("x" * 100_000_001, "dog"),
    lambda: kb.matrix(words[:23_000]),
    lambda: kb.matrix(words[:22_000], measure="wup"),  # Within the limit, but not within the memory.
    lambda: kb.nearest("dog", 10_001),
    lambda: kb.extract(words),
    lambda: kb.extract(words[:50_000], 50),
    lambda: kb.cypher("RETURN " + "1" * 1_000_000),
    lambda: other.ingest_ontology(networkx.DiGraph([(i + 1, i) for i in range(100_000)])),
    lambda: other.ingest_ontology(parts),
):
    try:
        job()
    except relatum.LimitError:
        print("refused")
"""


def test_input_past_a_limit_is_refused_under_a_real_cap(wordnet_store, tmp_path, kb):
    kb.cypher("RETURN 1")
    assert run(PAST_THE_LIMITS, wordnet_store, tmp_path).split() == ["refused"] * 10


FILES_PAST_THE_LIMITS = """
import gzip, sys, relatum
from pathlib import Path
folder, kb = Path(sys.argv[1]), relatum.open(sys.argv[2])

def write(name, *pieces):  # Members of a gzip file join up, so a gigabyte takes no time to write.
    (folder / name).write_bytes(b"".join(gzip.compress(piece) * times for piece, times in pieces))
    return folder / name

megabyte = b"x" * 2**20
line = write("line.csv.gz", (megabyte, 4000))
pairs = write("set.csv.gz", (b"a,b,1\\nc,d,2\\n" * 1000, 50_000))
for job in (
    lambda: kb.evaluate(line, "wup"),
    lambda: kb.evaluate(pairs, "wup"),
    lambda: relatum.open(folder / "texts").ingest_corpus(line, lines=True),
):
    try:
        job()
    except relatum.LimitError:
        print("refused")
start, end = sys.argv[3].encode().split(b"HERE")
dump = write("dump.xml.gz", (start, 1), (megabyte, 3000), (end, 1))
print(relatum.open(folder / "wiki").ingest_wikipedia(dump)["details"]["articles"])
"""


def test_files_past_a_limit_are_refused_or_skipped_under_a_real_cap(wordnet_store, tmp_path):
    pages = dump(page("Huge", "HERE"), page("Otter", "It swims.")).decode()
    assert run(FILES_PAST_THE_LIMITS, tmp_path, wordnet_store, pages).split() == ["refused"] * 3 + ["1"]


AT_THE_LIMITS = """
import sys, networkx, relatum
kb, deep = relatum.open(sys.argv[1], memory="64MB"), relatum.open(sys.argv[2])
deep.ingest_ontology(networkx.DiGraph([(i + 1, i) for i in range(999)]))
print(deep.matrix(range(0, 1000, 3), measure="lin:over=ontology").shape)
words = [word for word, _ in kb.nearest("dog", 500, "wup", rare=True, offensive=True)]
print(kb.matrix(words * 20).shape, kb.known(["x" * 1000]))
"""


def test_a_matrix_takes_little_more_than_its_result(wordnet_store, tmp_path):
    shapes = run(AT_THE_LIMITS, wordnet_store, tmp_path, gigabytes=2.25)
    assert shapes == "(334, 334)\n(10000, 10000) [False]\n"


def test_all_measures_share_one_budget_which_changes_no_score(kb, wordnet_store):
    words = [word for word, _ in kb.nearest("dog", 90, "wup")]
    small = relatum.open(wordnet_store, memory="1MB")
    for measure in ("hybrid", "hybrid-sim", "walk"):
        np.testing.assert_array_equal(small.matrix(words, measure=measure), kb.matrix(words, measure=measure))
    assert 0 < small._workspace.store.view(memory._remembered).currsize <= 1 << 20
    with pytest.raises(relatum.InputError, match="`memory=` is a size"):
        relatum.open(wordnet_store, memory="lots")


def test_close_releases_files_and_processes_at_once(wiki_store):
    def use():
        with relatum.open(wiki_store) as kb:
            kb.score("otter", "sea"), kb.nearest("otter"), kb.cypher("RETURN 1")
        return psutil.Process().num_fds(), len(psutil.Process().children())

    gc.disable()
    try:
        assert use() >= use() >= use()
    finally:
        gc.enable()


def test_one_slow_view_holds_up_no_other(kb):
    store, started, done = kb._workspace.store, threading.Event(), threading.Event()
    slow = threading.Thread(target=store.view, args=(lambda store: (started.set(), done.wait(60)),))
    slow.start()
    started.wait()
    assert store.view(lambda store: slow.is_alive())
    done.set()


def test_sigterm_leaves_no_draft(wordnet_store, tmp_path):
    command = [
        sys.executable,
        "-m",
        "relatum.cli",
        "score",
        "-o",
        tmp_path / "o.csv",
        "--store",
        wordnet_store,
    ]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        while not any(tmp_path.iterdir()) and process.poll() is None:
            time.sleep(0.05)
        time.sleep(0.1)
        process.terminate()
        assert process.wait(60) == 128 + signal.SIGTERM
    assert not any(tmp_path.iterdir())


KERNEL = """
from constants import STEP
from relatum.core.kernels import kernel

@kernel
def step(x):
    return x + STEP
"""


def test_a_kernel_is_compiled_again_when_a_constant_in_another_file_changes(tmp_path):
    (tmp_path / "loop.py").write_text(KERNEL)
    code, answers = "from loop import step; print(step(1), len(step.stats.cache_hits))", []
    for step in (1, 1, 20):
        (tmp_path / "constants.py").write_text(f"STEP = {step}")
        answers.append(run(code, PYTHONPATH=str(tmp_path)).strip())
    assert answers == ["2 0", "2 1", "21 0"]


def test_it_works_with_no_folder_to_write_to(tmp_path):
    (tmp_path / "loop.py").write_text(KERNEL)
    (tmp_path / "constants.py").write_text("STEP = 1")
    (tmp_path / "__pycache__").touch()  # Not even root can make a folder inside a file.
    nowhere = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), os.devnull)
    code = "from loop import step; from relatum.files.folders import *; print(step(1), cache_folder())"
    answer, folder = run(code, PYTHONPATH=str(tmp_path), **nowhere).split()
    assert answer == "2"
    assert not folder.startswith(os.devnull) and not Path(folder).exists()


def test_the_rehearsal_of_a_first_run_gets_to_its_score(tmp_path):
    """In a real first run its failure is silent, and only costs time."""
    first_run._rehearse(tmp_path)
    assert 0 < relatum.open(tmp_path).score("dog", "cat") < 1
