"""Running the examples in the docstrings of `relatum.engine`."""

import doctest

from dumps import dump, page

import relatum

FILES = {
    "ratings.csv": b"a,b,score\ncar,automobile,9.5\ndog,wolf,8\ncoast,hill,4\nking,cabbage,0.5\n",
    "notes.txt": b"Otters eat urchins.\nUrchins eat kelp.\n",
    "animals.csv": b"child,parent\ndog,animal\ncat,animal\n",
    "vectors.txt": b"dog 0.1 0.9\ncat 0.2 0.8\n",
    "italian.tab": b"02121620-n\tita:lemma\tgatto\n02084071-n\tita:lemma\tcane\n",
    "pets.csv": b"item,term\nAda,dog\nAda,cat\n",
    "dump.xml": dump(page("Otter", "It swims in [[kelp]]."), page("Kelp", "A seaweed.")),
}


def run_examples(folder, *, on_server, **names):
    """Those that need a Neo4j server, or the others. `folder` is the working directory."""
    for name, content in FILES.items():
        (folder / name).write_bytes(content)
    relatum.open("zoo").ingest_ontology("animals.csv")
    runner = doctest.DocTestRunner()
    for test in sorted(doctest.DocTestFinder().find(relatum.engine), key=lambda test: test.lineno or 0):
        if ("(uri)" in test.docstring) == on_server:
            test.globs = {"relatum": relatum, **names}
            runner.run(test)
    assert runner.tries and not runner.failures
