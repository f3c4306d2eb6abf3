"""One evaluation: every scorer on every set."""

import os
import platform
from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from importlib.metadata import version

from relatum.core import __version__
from relatum.core.arguments import one_or_many
from relatum.core.errors import InputError, MeasureError
from relatum.core.progress import task
from relatum.evaluation import linking, marked_texts
from relatum.evaluation.datasets import load
from relatum.evaluation.results import Evaluation
from relatum.evaluation.runs import Settings, run
from relatum.evaluation.scorers import make_scorers
from relatum.files.opening import File, absolute
from relatum.files.pairs import Layout
from relatum.files.saving import check_outputs, check_writable
from relatum.tasks.workspace import Workspace


def evaluate(
    workspace: Workspace,
    sets: object,
    measures: object,
    settings: Settings,
    layout: Layout,
    report: File | None,
    learning_curve: bool,
) -> Evaluation:
    sets, measures = one_or_many(sets), [measures] if isinstance(measures, Mapping) else one_or_many(measures)
    if report is not None:
        import relatum.evaluation.plots  # noqa: F401  A missing extra shows before the work is done.

        check_writable(absolute(report))
        files = [absolute(given) for given in (*sets, *measures) if isinstance(given, str | os.PathLike)]
        check_outputs(files, absolute(report))
    marked = [marked_texts.load(given) for given in sets]
    sets, texts = [given for given, own in zip(sets, marked, strict=True) if not own], [*filter(None, marked)]
    if texts and not sets and report is not None:
        raise InputError("A report shows sets of rated pairs. For marked mentions, leave out `report=`.")
    datasets = [*{found.name: found for found in (load(given, layout) for given in sets)}.values()]
    some = [
        term
        for dataset in datasets
        if not (dataset.documents or dataset.sentences)
        for term, _ in dataset.pairs[:100]
    ]
    make = partial(workspace.measure_for, some)
    scorers = make_scorers(measures, make, pos=settings.pos, encoding=layout.encoding) if datasets else []
    if not datasets and not texts:
        raise InputError("Name at least one dataset, such as ws353, or a file.")
    if datasets and not any(scorer.takes(dataset) for scorer in scorers for dataset in datasets):
        raise MeasureError(
            f"{datasets[0].name} is a set of documents, and {scorers[0].name} compares terms. "
            "`relatum measures` shows which measures compare documents."
        )
    if learning_curve and not any(scorer.reads_text for scorer in scorers):
        raise MeasureError("A learning curve needs a measure that reads a corpus, such as bda-cosine or esa.")
    runs, learning = [], []
    with task("Evaluating", sum(len(dataset.pairs) for dataset in datasets)) as advance:
        for dataset in datasets:
            runs += run(dataset, scorers, settings)
            advance(len(dataset.pairs))
    if learning_curve:
        from relatum.evaluation.learning import learning_curves

        learning = learning_curves(workspace.store, runs, settings)
    linked = [row for own in texts for row in workspace.use(partial(linking.rows, own, settings))]
    libraries = {name: version(name) for name in ("numpy", "scipy", "numba")}
    record = {
        "settings": {**asdict(settings), **asdict(layout)},
        "sources": {
            key: {"name": source.name, "checksum": source.checksum, "options": source.options}
            for key, source in workspace.store.sources.items()
        },
        "versions": {"relatum": __version__, **libraries, "python": platform.python_version()},
    }
    result = Evaluation(runs, record, learning, linked)
    if report is not None:
        result.report(report)
    return result
