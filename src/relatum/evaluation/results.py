"""The result of an evaluation: rows of figures, and the analyses that can be drawn from them."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from relatum.core.errors import InputError, choices
from relatum.evaluation import bless
from relatum.evaluation.analyses import (
    by_dataset,
    comparisons,
    disagreements,
    extractions,
    pair_scores,
    run_names,
)
from relatum.evaluation.records import Record, Records
from relatum.evaluation.runs import Run
from relatum.files.saving import replacing

CORRELATIONS = (
    *("spearman", "spearman_low", "spearman_high", "spearman_covered"),
    *("pearson", "pearson_low", "pearson_high", "pearson_covered"),
)
EXTRACTION = ("k", "precision", "recall", "f1", "f1_low", "f1_high")
ANALYSES = ("comparisons", "disagreements", "scores", "learning", *bless.ANALYSES)


class Evaluation(Records):
    """A row for each set and measure, with all that is needed to repeat it."""

    def __init__(
        self,
        runs: Sequence[Run],
        record: Mapping[str, Any],
        learning: Iterable[Record] = (),
        linked: Iterable[Record] = (),
    ) -> None:
        self.runs, self.record, self.learning = runs, record, Records(learning)
        extraction = EXTRACTION if any(run.extracted for run in runs) else ()
        keys = ("pairs", "covered", *CORRELATIONS, *extraction, "seconds")
        super().__init__(
            {
                **run_names(run),
                **{key: run.figures.get(key, math.nan) for key in keys},
                "options": run.scorer.options,
                "files": run.dataset.files,
                **record,
            }
            for run in runs
        )
        self.extend({**row, **record} for row in linked)

    def __reduce__(self) -> tuple[Any, ...]:
        """Only the figures are pickled, not the measures."""
        return Records, (list(self),)

    def compare(self) -> Records:
        """The paired bootstrap test of each two measures on each set, the better one first."""
        return Records(row for _, runs in by_dataset(self.runs) for row in comparisons(runs))

    def analysis(self, name: str) -> Records:
        """One of `ANALYSES`, as rows."""
        check_analysis(name)
        if name in bless.ANALYSES:
            if not any(run.extracted for run in self.runs):
                raise InputError(f"The analysis {name!r} needs a set of labelled relations. Evaluate bless.")
            return Records(
                {"dataset": dataset.name, **row}
                for dataset, runs in by_dataset(self.runs)
                if dataset.relations
                for row in bless.ANALYSES[name](extractions(runs))
            )
        if name in ("disagreements", "scores"):
            each = disagreements if name == "disagreements" else pair_scores
            return Records({**run_names(run), **row} for run in self.runs for row in each(run))
        if name == "learning" and not self.learning:
            raise InputError("There are no learning curves. Evaluate with `learning_curve=True`.")
        return self.compare() if name == "comparisons" else self.learning

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write the tables and plots as one HTML page that needs no other file."""
        from relatum.evaluation.report import page

        with replacing(Path(path).expanduser()) as file:
            file.write(page(self.runs, self.record, self.learning))


def check_analysis(name: str) -> None:
    if name not in ANALYSES:
        raise InputError(f"There is no analysis {name!r}. {choices(name, ANALYSES)}")
