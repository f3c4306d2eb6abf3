"""Marking a text's words and phrases, each with the synset, article or concept that it means there."""

import typing
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from numbers import Integral
from typing import Any, NamedTuple

from relatum.core.errors import InputError, choices
from relatum.core.workers import mapped
from relatum.graph.concepts.space import Space
from relatum.graph.reading.senses import COMMON_NOUN
from relatum.graph.store.snapshot import Store, kept
from relatum.graph.terms import PartOfSpeech
from relatum.measures.context import concepts
from relatum.measures.context.articles import Articles
from relatum.measures.context.choices import NONE, Candidates, Choice, Span
from relatum.measures.context.senses import Senses
from relatum.measures.context.weights import ARTICLES, SENSES
from relatum.measures.inputs import MAX_TERM_LENGTH, documents
from relatum.tasks.mentions import Annotation, Mention
from relatum.text.passages import Passage, passages, without_overlaps

LEAST_CONFIDENCE = 0.25  # For an article to be given to a phrase that was not asked about.
TEXTS_PER_TASK = 20


class Given(NamedTuple):
    start: int
    end: int
    pos: str | None = None
    lemma: str | None = None


class Target(NamedTuple):
    """A source that mentions are linked to."""

    reader: Senses | Articles | concepts.Concepts
    space: Space
    weights: Mapping[str, float]

    def candidates(self, passage: Passage, given: Sequence[Span] | None) -> tuple[Candidates, Sequence[int]]:
        """With the places of the wanted spans. Those that it finds itself are context for the given."""
        found = self.reader.find(passage)
        taken = {token for span in given or () for token in range(span.first, span.last)}
        spans = [
            *dict.fromkeys(given or ()),
            *(span for span in found if taken.isdisjoint(range(span.first, span.last))),
        ]
        spans.sort(key=lambda span: span[:2])
        places = {span: place for place, span in enumerate(spans)}
        return self.reader.candidates(passage, spans), range(len(spans)) if given is None else [
            places[span] for span in given
        ]

    def choose(self, passage: Passage, given: Sequence[Span] | None) -> list[Choice]:
        candidates, wanted = self.candidates(passage, given)
        found, any_part = candidates.choose(self.weights), isinstance(self.reader, Senses)
        return [found[place] for place in wanted if any_part or found[place].span.pos in (None, "n")]


def targets(store: Store, to: str | None) -> list[Target]:
    """In the order in which they claim a phrase."""
    held = [*store.named("ontology"), *(key for key in ("wikipedia", "wordnet") if key in store.sources)]
    if to not in (None, "wordnet", "wikipedia", *held):
        raise InputError(f"`to=` cannot be {to!r}. {choices(str(to), held or ['wordnet'])}")
    found = []
    for name in [to] if to else held or ["wordnet"]:
        if name == "wordnet":
            found.append(Target(senses := store.view(Senses), senses.wordnet, SENSES))
        elif name == "wikipedia":
            found.append(Target(articles := store.view(Articles), articles.wiki, ARTICLES))
        else:
            found.append(Target(own := store.view(concepts.Concepts, name), own.ontologies, concepts.WEIGHTS))
    return found


def annotate(
    store: Store,
    text: str | Iterable[str],
    to: str | None,
    spans: Iterable[Any] | None,
    explain: bool,
    cluster: str | None,
) -> Annotation | list[Annotation]:
    texts = documents([text] if isinstance(text, str) else text)
    every = [None] * len(texts) if spans is None else [spans] if isinstance(text, str) else list(spans)
    if len(every) != len(texts):
        raise InputError(
            f"There are {len(texts):,} texts, and {len(every):,} lists of spans. Give one for each."
        )
    found = [*each(store, zip(texts, every, strict=True), to, explain, cluster)]
    return found[0] if isinstance(text, str) else found


def each(
    store: Store, texts: Iterable[tuple[str, Any]], to: str | None, explain: bool, cluster: str | None
) -> Iterator[Annotation]:
    """For texts with their spans, or None, as they come."""
    chosen, checked = targets(store, to), ((text, _checked(text, spans)) for text, spans in texts)
    if cluster is None:
        yield from (_annotation(chosen, text, spans, explain) for text, spans in checked)
        return
    batches = iter(lambda: list(islice(checked, TEXTS_PER_TASK)), [])
    with mapped(partial(_in_worker, store, to, explain), batches, cluster=cluster) as results:
        yield from chain.from_iterable(results)


def by_passage(text: str, given: Sequence[Given] | None) -> Iterator[tuple[Passage, dict[int, Span] | None]]:
    """Each passage, with the given spans that start in it and hold a word, by their places among all."""
    order = sorted(range(len(given or ())), key=lambda i: given[i].start if given else 0)
    starts = [given[i].start for i in order] if given else []
    for start, end in passages(text):
        if given is None:
            yield Passage(text, start, end), None
        elif own := order[bisect_left(starts, start) : bisect_left(starts, end)]:
            passage = Passage(text, start, max(end, *(given[i].end for i in own)))
            spans = {}
            for i in own:
                first, last = passage.tokens_at(*given[i][:2])
                typed = " ".join(text[given[i].start : given[i].end].split())
                if first < last:
                    spans[i] = Span(first, last, given[i].pos, given[i].lemma or typed)
            yield passage, spans


def _in_worker(
    store: Store, to: str | None, explain: bool, texts: Sequence[tuple[str, Any]]
) -> list[Annotation]:
    return [*each(kept(store), texts, to, explain, None)]


def _annotation(
    chosen: Sequence[Target], text: str, given: Sequence[Given] | None, explain: bool
) -> Annotation:
    mentions = [Mention(start, end, text[start:end], None, 0.0, "") for start, end, *_ in given or ()]
    for passage, spans in by_passage(text, given):
        asked = None if spans is None else [*spans.values()]
        found = [
            (target, choice)
            for target in chosen
            for choice in target.choose(passage, asked)
            if choice.node != NONE
        ]
        found.sort(key=lambda item: _precedence(*item))
        by_span = {choice.span: (target, choice) for target, choice in reversed(found)}
        if spans is None:
            worthy = [(target, choice) for target, choice in found if _is_worthy(passage, target, choice)]
            by_range = {choice.span[:2]: (target, choice) for target, choice in reversed(worthy)}
            for first, last in without_overlaps([choice.span[:2] for _, choice in worthy]):
                mentions.append(
                    _mention(
                        text, passage.starts[first], passage.ends[last - 1], *by_range[first, last], explain
                    )
                )
        for i, span in (spans or {}).items():
            if span in by_span:
                mentions[i] = _mention(text, *mentions[i][:2], *by_span[span], explain)
    return Annotation(text, mentions)


def _precedence(target: Target, choice: Choice) -> tuple[int, int]:
    """The longest phrase first. For one phrase: a concept, an article about a name, a synset, any article."""
    place = 0 if isinstance(target.reader, concepts.Concepts) else 2
    if isinstance(target.reader, Articles):
        is_name = target.reader.wiki.dictionary.lower_case[choice.node] < COMMON_NOUN
        place = 1 if is_name and choice.confidence >= LEAST_CONFIDENCE else 3
    return choice.span.first - choice.span.last, place


def _is_worthy(passage: Passage, target: Target, choice: Choice) -> bool:
    """With a capital, a word is a name or part of one. The wordnet may have the whole name, but no more."""
    if not isinstance(target.reader, Senses):
        return choice.confidence >= LEAST_CONFIDENCE or not isinstance(target.reader, Articles)
    first, last, *_ = choice.span
    if passage.capital(first) <= 0 or passage.is_titled:
        return True
    beside = (token + step for token, step in ((first, -1), (last - 1, 1)) if passage.beside(token, step))
    return bool(target.reader.wordnet.is_name[choice.node]) and all(passage.capital(i) <= 0 for i in beside)


def _mention(text: str, start: int, end: int, target: Target, choice: Choice, explain: bool) -> Mention:
    describe = target.reader.describe if isinstance(target.reader, Articles) else target.space.describe
    mention = Mention(
        start, end, text[start:end], target.space.label(choice.node), choice.confidence, describe(choice.node)
    )
    if explain:
        mention.clues = choice.clues()
    return mention


def _checked(text: str, spans: Iterable[Any] | None) -> list[Given] | None:
    if spans is None:
        return None
    found = []
    for span in spans:
        try:
            given = Given(**span) if isinstance(span, Mapping) else Given(*span)
            is_sound = (
                isinstance(given.start, Integral)
                and isinstance(given.end, Integral)
                and isinstance(given.lemma, str | None)
            )
        except TypeError:
            is_sound = False
        if not is_sound:
            raise InputError(
                f"A span is (start, end), and then perhaps a part of speech and a lemma, not {span!r:.60}."
            )
        if not 0 <= given.start < given.end <= min(len(text), given.start + MAX_TERM_LENGTH):
            raise InputError(
                f"Span {given[:2]} is not 1 to {MAX_TERM_LENGTH:,} characters in a text of {len(text):,}."
            )
        if given.pos not in (None, "", *typing.get_args(PartOfSpeech)):
            raise InputError(f"A span's part of speech is n, v, a or r, not {given.pos!r}.")
        found.append(Given(int(given.start), int(given.end), given.pos or None, given.lemma))
    return found
