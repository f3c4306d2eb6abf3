"""Measures by name. A built-in one is imported only when it is asked for."""

import functools
import importlib
import re
from typing import Any, TypeVar

from relatum.core.errors import MeasureError, choices
from relatum.graph.store.snapshot import Store
from relatum.measures.base import Measure
from relatum.measures.options import parse

M = TypeVar("M", bound=type[Measure[Any]])

DEFAULT = "hybrid"

_MODULES = {
    "hybrid.hybrid": "hybrid",
    "hybrid.hybrid_sim": "hybrid-sim",
    "pretrained.embedding": "embedding",
    "taxonomy.formulas": "path shortest-path weighted-path lch wup li ancestor-jaccard ancestor-overlap "
    "lin jcn relevance wang",
    "taxonomy.groupwise": "res simgic profile",
    "wordnet.walks": "ppr walk walk-sim",
    "wordnet.lesk": "lesk",
    "wordnet.gloss_vector": "gloss-vector",
    "wikipedia.wlm": "wlm-in wlm-out wlm",
    "wikipedia.wikiwalk": "wikiwalk",
    "corpus.esa": "esa",
    "corpus.bow": "bow",
    "corpus.lsa": "lsa",
    "corpus.distributional": "bda-cosine bda-jaccard bda-manhattan bda-euclidean",
    "corpus.hits": "ngd pmi-ir",
}
BUILT_IN = {name: module for module, names in _MODULES.items() for name in names.split()}

registered: dict[str, type[Measure[Any]]] = {}


def register(measure: M) -> M:
    """Make a subclass of `Measure` available under its `name`. Also works as a class decorator."""
    if not (isinstance(measure, type) and issubclass(measure, Measure)):
        raise MeasureError(f"Only a subclass of relatum.Measure can be registered, not {measure!r}.")
    name = getattr(measure, "name", "")
    if not re.fullmatch(r"[a-z][a-z0-9_-]*", name) or name in BUILT_IN:
        raise MeasureError(
            f"Give {measure.__name__} a `name` of lower-case letters, digits and hyphens "
            "that no built-in measure has."
        )
    registered[name] = measure
    return measure


def names() -> list[str]:
    return [*BUILT_IN, *registered]


def find(name: str) -> type[Measure[Any]]:
    if name in registered:
        return registered[name]
    if "," in name:
        raise MeasureError(f"{name!r} is several measures. Name each in a `measure=` of its own.")
    if name not in BUILT_IN:
        raise MeasureError(f"There is no measure {name!r}. {choices(name, names())}")
    return _built_in(name)


@functools.cache
def _built_in(name: str) -> type[Measure[Any]]:
    module = importlib.import_module(f"relatum.measures.{BUILT_IN[name]}")
    classes = (item for item in vars(module).values() if isinstance(item, type) and issubclass(item, Measure))
    return next(kind for kind in classes if vars(kind).get("name") == name)


def measure(store: Store, spec: str, /, **keywords: object) -> Measure[Any]:
    """The measure that `spec` names, such as "res:ic=intrinsic"."""
    if not isinstance(spec, str):
        raise MeasureError(f"Name one measure, such as 'wup', not {spec!r}.")
    name, options = parse(spec)
    try:
        hash((*keywords.values(),))
    except TypeError:
        raise MeasureError(f"The options of {name} must be plain values, not {keywords!r}.") from None
    return find(name).of(store, **options | keywords)
