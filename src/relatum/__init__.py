"""How related two words, concepts or documents are, and why, from WordNet and Wikipedia."""

from typing import TYPE_CHECKING

from relatum.core import __version__
from relatum.core.errors import (
    DatabaseError,
    DownloadError,
    InputError,
    LimitError,
    MeasureError,
    MissingExtraError,
    MissingSourceError,
    RelatumError,
    StoreError,
    UnknownTermError,
    WorkerError,
)
from relatum.engine import Engine, open
from relatum.measures.base import Measure
from relatum.measures.explanation import Evidence, Sense, Step
from relatum.measures.registry import DEFAULT as DEFAULT_MEASURE
from relatum.measures.registry import register
from relatum.tasks.explanation import Explanation
from relatum.tasks.extraction import Relation, Relations
from relatum.tasks.lookup import Reading
from relatum.tasks.mentions import Annotation, Mention

if TYPE_CHECKING:
    from relatum.evaluation.records import Records
    from relatum.evaluation.results import Evaluation

__all__ = [
    "DEFAULT_MEASURE",
    "Annotation",
    "DatabaseError",
    "DownloadError",
    "Engine",
    "Evaluation",
    "Evidence",
    "Explanation",
    "InputError",
    "LimitError",
    "Measure",
    "MeasureError",
    "Mention",
    "MissingExtraError",
    "MissingSourceError",
    "Reading",
    "Records",
    "Relation",
    "Relations",
    "RelatumError",
    "Sense",
    "Step",
    "StoreError",
    "UnknownTermError",
    "WorkerError",
    "__version__",
    "open",
    "register",
]


def __getattr__(name: str) -> object:
    """The evaluation package is imported only when it is needed."""
    if name not in ("Evaluation", "Records"):
        raise AttributeError(f"module 'relatum' has no attribute {name!r}")
    from relatum.evaluation import results

    return getattr(results, name)
