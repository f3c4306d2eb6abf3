"""The one step that decides what a term means. Every measure reads its terms through it."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

import numpy as np

from relatum.core.arrays import (
    NOTHING,
    Floats,
    Ints,
    Sparse,
    WeightedRows,
    group,
    owners,
    stack,
    sums,
    totals,
)
from relatum.graph.concepts.space import Space
from relatum.graph.reading.alignment import translated
from relatum.graph.reading.meaning import LADDER, Meaning, allows
from relatum.graph.reading.senses import WikiEvidence, cased, has_capital
from relatum.graph.reading.sources import Sources
from relatum.graph.terms import (
    CATEGORY,
    by_language,
    has_languages,
    is_page,
    is_prose,
    page_title,
    split_language,
    split_prefix,
    synset_name,
)
from relatum.graph.wikipedia.dictionary import ENDING, EXACT, QUALIFIER
from relatum.graph.wordnet import guessing
from relatum.graph.wordnet.usage import Usage
from relatum.text.forms import base_forms, squash
from relatum.text.languages import language_code
from relatum.text.tokens import stop_words, words

# With fewer links or sentences than this, a term may well be a mistake.
LEAST_LINKS, LEAST_USES = 3, 5
SURE_USES = 20  # With this many sentences, a term that has parts is known as a whole.
ACRONYM_LINKS = 10
# This many links weigh as much as the wordnet's senses of a word, times the root of 1 + their tag count.
WORDNET_LINKS = 5.0
LEAST_NAME_SHARE, MOST_IN_LOWER_CASE = 0.1, 0.4
EVERYDAY = -1.5  # The familiarity from which words in Title Case are a phrase, and not a name.


class Reader(Sources):
    """`store.view(Reader)`. It takes terms as `Respeller` gives them."""

    def synsets(self, terms: Sequence[str], pos: str | None, lookup: str) -> WeightedRows:
        """Each term's senses in the wordnet, weighted by its case; or else those of its parts."""
        assert self.wordnet
        senses = self.wordnet.senses(terms, pos)
        if lookup == "exact":
            own = (
                np.isin(row[0], self.wordnet.own_senses(term))
                for term, row in zip(terms, senses.rows(), strict=True)
            )
            senses = stack(
                [
                    _shares((ids[kept], priors[kept]))
                    for (ids, priors), kept in zip(senses.rows(), own, strict=True)
                ]
            )
        senses = cased(
            self.wordnet, senses, has_capital([term.lower() if term.isupper() else term for term in terms])
        )
        if pos or not allows(lookup, "guessed") or np.diff(senses.starts).all():
            return senses
        return stack(
            [
                row if len(row[0]) else self._mix(self.parts(term))
                for term, row in zip(terms, senses.rows(), strict=True)
            ]
        )

    def articles(self, terms: Sequence[str], lookup: str) -> WeightedRows:
        """Each term's articles in the wiki, likeliest first."""
        if 0 < len(terms) <= 2:  # A look-up has a high fixed cost, so the terms of single calls are cached.
            return stack([self._recent(term, lookup) for term in terms])
        return self._articles(terms, lookup)

    @cached_property
    def _recent(self) -> Callable[[str, str], Sparse]:
        return lru_cache(1 << 14)(lambda term, lookup: self._articles([term], lookup).row(0))

    def _articles(self, terms: Sequence[str], lookup: str) -> WeightedRows:
        assert self.wiki
        return self.wiki.senses_by(
            terms, lambda words: self._evidence(words).senses(guess=allows(lookup, "guessed"))
        )

    def parts(self, term: str) -> list[str]:
        """The words that an unlisted term is made of. A name has none."""
        if self.translator and split_language(term)[1]:
            return self.translator.parts(term)
        found = guessing.parts(self.wordnet, term) if self.wordnet else []
        return [] if not found or self.is_name(term) else found

    def is_name(self, term: str) -> bool:
        """By the wiki's links if they are enough to tell, and otherwise by its capitals."""
        if self.wiki:
            evidence = self._evidence([term])
            whole = evidence.spelling != ENDING
            names, others = (
                evidence.links[whole & (evidence.is_name == flag)].sum() for flag in (True, False)
            )
            if self.is_linked(term) or (names and " " in term.strip() and self._is_titled(evidence)):
                return bool(names > others)
        if term.isupper() or not any(word != word.lower() for word in term.split()[-1:]):
            return False
        return (
            len(term.split()) == 1
            or not self.wordnet
            or bool(self.store.view(Usage).of(words(term)).min() < EVERYDAY)
        )

    def read(self, terms: Sequence[str], pos: str | None = None, lookup: str = "guessed") -> list[Meaning]:
        """Each term's meaning in all the sources together."""
        return [self._last(terms[0], pos, lookup)] if len(terms) == 1 else self._read(terms, pos, lookup)

    @cached_property
    def _last(self) -> Callable[[str, str | None, str], Meaning]:
        return lru_cache(64)(lambda term, pos, lookup: self._read([term], pos, lookup)[0])

    def _read(self, terms: Sequence[str], pos: str | None, lookup: str) -> list[Meaning]:
        if has_languages(terms) and any(split_language(term)[1] for term in terms):
            return by_language(
                terms,
                lambda i: self._foreign(terms[i], pos, lookup),
                lambda some: self.read(some, pos, lookup),
            )
        synsets = (
            self.synsets(terms, pos, min(lookup, "inflected", key=LADDER.index)).rows()
            if self.wordnet
            else [NOTHING] * len(terms)
        )
        meanings = [
            Meaning(form=term, synsets=own, words=term if is_prose(term) else "")
            for term, own in zip(terms, synsets, strict=True)
        ]
        if self.wiki:
            meanings = self._with_articles(meanings, allows(lookup, "guessed"))
        are_lemmas = self.wordnet.are_lemmas(terms).tolist() if self.wordnet else [False] * len(terms)
        return [
            meaning._replace(status="exact")
            if is_lemma and len(meaning.synsets[0])
            else self._completed(meaning, pos, lookup)
            for meaning, is_lemma in zip(meanings, are_lemmas, strict=True)
        ]

    def name_shares(self, words: Sequence[str]) -> Floats:
        """For listed words, roughly what `read` gives as `name_share`, but for many at once."""
        if not (self.wiki and self.wordnet):
            return np.zeros(len(words))
        evidence, (starts, synsets, _) = self._evidence(words), self.wordnet.senses(words)
        links = evidence.links * (evidence.spelling != ENDING)
        foreign = sums(evidence.word, links * (evidence.is_name & (evidence.synset < 0)), len(words))
        tags = sums(owners(starts), self.wordnet.counts()[synsets], len(words))
        return foreign / (sums(evidence.word, links, len(words)) + WORDNET_LINKS * np.sqrt(1 + tags))

    def named_senses(self, meaning: Meaning, *, readable: bool = False) -> list[tuple[str, float]]:
        """A meaning's concepts by their names, likeliest first, with weights that sum to 1."""
        guessed = (
            meaning.parts
            and not len(meaning.concepts[0])
            and (meaning.status == "guessed" or not meaning.name_share)
        )
        shares: list[tuple[Space | None, Sparse, float]] = [(self.ontologies, meaning.concepts, 1.0)]
        if is_page(meaning.form):
            shares = [(self.wiki, meaning.articles, 1.0)]
        elif guessed:
            shares = [(self.wordnet, meaning.synsets, 1.0)]
        elif not len(meaning.concepts[0]):
            own = 0.0 if meaning.parts else 1 - meaning.name_share
            shares = [(self.wordnet, meaning.synsets, own), (self.wiki, meaning.names, meaning.name_share)]
        found = [
            ((space.readable if readable else space.label)(node), weight * share)
            for space, (nodes, weights), share in shares
            if space and share
            for node, weight in zip(nodes.tolist(), weights.tolist(), strict=True)
        ]
        return sorted(found, key=lambda sense: -sense[1])

    def _foreign(self, term: str, pos: str | None, lookup: str) -> Meaning:
        """By its language's lexicon, wiki and texts; or else by its parts, or a model that speaks it."""
        word, language = split_language(term)
        meaning, guess = Meaning(form=word), allows(lookup, "guessed") and not pos
        if self.wiki and language_code(self.wiki.language) == language_code(language) and not pos:
            (meaning,) = self._with_articles([meaning], guess)
        if meaning.status == "unknown" and not pos and self.uses(word, 1, language):
            meaning = meaning._replace(status="exact")
        meaning = meaning._replace(form=term, language=language)
        if self.wordnet and self.translator:
            synsets = self.synsets([term], pos, min(lookup, "inflected", key=LADDER.index)).row(0)
            words = self.translator.translate(term, self.translator.language)
            if len(synsets[0]):
                status = "exact" if len(self.wordnet.own_senses(term)) else "inflected"
                form = term if status == "exact" else self.wordnet.base_form(term, 0)
                articles = meaning.articles
                if self.alignment and not len(articles[0]):
                    articles = _shares(translated(synsets, self.alignment.article_of))
                return Meaning(status, form, synsets, articles=articles, words=words, language=language)
            if guess and (parts := self.parts(term)):
                status = min(meaning.status, "guessed", key=LADDER.index)
                meaning = meaning._replace(status=status, synsets=self._mix(parts), parts=parts, words=words)
        if meaning.status == "unknown" and self.model and not pos and self.model_speaks(language):
            meaning = meaning._replace(
                status="exact"
                if self.model.has(word)
                else "guessed"
                if self.model.can_guess(word)
                else "unknown"
            )
        return meaning if allows(lookup, meaning.status) else Meaning()

    def _with_articles(self, meanings: list[Meaning], guess: bool) -> list[Meaning]:
        assert self.wiki
        evidence = self._evidence(
            ["" if is_page(own.form) or synset_name(own.form) else own.form for own in meanings]
        )
        articles, statuses = evidence.senses(guess=guess).rows(), evidence.statuses()
        order = group(evidence.word, np.arange(len(evidence.word)), len(meanings))
        # A word in lower case stays as it is unless many of its links are to names.
        links = evidence.links * (evidence.spelling != ENDING)
        named, every = (
            sums(evidence.word, some, len(meanings)) for some in (links * evidence.is_name, links)
        )
        is_plain = (~evidence.capitals & (named < LEAST_NAME_SHARE * (every + WORDNET_LINKS))).tolist()
        meanings = [own._replace(articles=articles[i], status=statuses[i]) for i, own in enumerate(meanings)]
        return [
            self._page(own)
            if is_page(own.form)
            else own
            if is_plain[i] and len(own.synsets[0]) and not synset_name(own.form)
            else self._weighed(own, evidence, order.row(i))
            for i, own in enumerate(meanings)
        ]

    def _page(self, meaning: Meaning) -> Meaning:
        assert self.wiki
        article = self.wiki.senses([meaning.form]).row(0)
        if not len(article[0]):
            return Meaning()
        title = self.wiki.label(int(article[0][0]))
        same = translated(article, self.alignment.synset_of) if self.alignment else NOTHING
        words = re.sub(QUALIFIER, "", page_title(title.removeprefix(CATEGORY)))
        return Meaning("exact", title, same, (), article, article, float(not len(same[0])), words=words)

    def _weighed(self, meaning: Meaning, evidence: WikiEvidence, rows: Ints) -> Meaning:
        """Share a word between its synsets and the names that only the wiki knows, by their links."""
        synsets, priors = meaning.synsets
        if not (self.wordnet and len(synsets)):
            return meaning._replace(names=meaning.articles, name_share=float(len(meaning.articles[0]) > 0))
        if self.alignment and synset_name(meaning.form):
            return meaning._replace(articles=translated(meaning.synsets, self.alignment.article_of))
        rows = rows[evidence.spelling[rows] != ENDING]
        links, own = evidence.links[rows], evidence.synset[rows, None] == synsets
        foreign = evidence.is_name[rows] & ~own.any(axis=1)
        listed = WORDNET_LINKS * np.sqrt(1 + self.wordnet.counts()[synsets].sum())
        share = float(links[foreign].sum() / (links.sum() + listed))
        if evidence.capitals[evidence.word[rows]].any():
            priors = priors * (listed + links[~foreign & ~own.any(axis=1)].sum()) + links @ own
            meaning = meaning._replace(synsets=_shares((synsets, priors)))
        else:
            share = min(share, MOST_IN_LOWER_CASE)
        if share < LEAST_NAME_SHARE:
            return meaning
        return meaning._replace(
            names=_shares(totals(evidence.article[rows[foreign]], links[foreign])), name_share=share
        )

    def _completed(self, meaning: Meaning, pos: str | None, lookup: str) -> Meaning:
        """Add concepts and guesses, and settle the status."""
        term = meaning.form
        if is_page(term) or not term:
            return meaning
        if self.wordnet and len(meaning.synsets[0]):
            if meaning.name_share > 0.5 or len(self.wordnet.own_senses(term)):
                return meaning._replace(status="exact")
            return meaning._replace(
                status="inflected", form=self.wordnet.base_form(term, int(meaning.synsets[0][0]))
            )
        if pos or any(term.lower() in stop_words(language) for language in self.languages):
            return Meaning()
        if self.ontologies and len((concepts := self.ontologies.senses([term]).row(0))[0]):
            label = self.ontologies.describe(int(concepts[0][0])) or split_prefix(term)[1]
            status = (
                "inflected"
                if squash(label) in map(squash, base_forms(split_prefix(term)[1].lower(), "n"))
                else "exact"
            )
            meaning = meaning._replace(status=status, concepts=concepts, words=meaning.words or label)
        if meaning.status == "unknown" and self.uses(meaning.words, 1):
            meaning = meaning._replace(status="exact" if self.has_spelling(meaning.words) else "inflected")
        if allows(lookup, "guessed") and (parts := self.parts(meaning.words)):
            meaning = meaning._replace(synsets=self._mix(parts), parts=parts)
            if not len(meaning.concepts[0]) and not self.is_attested(term):
                return meaning._replace(
                    status="guessed", form=" ".join(part for part in parts if " " not in part)
                )
        if meaning.status == "unknown" and meaning.words and self.model:
            meaning = meaning._replace(status=self._in_model(term))
        return meaning if allows(lookup, meaning.status) else Meaning()

    def _in_model(self, term: str) -> str:
        """The status of a term that no other source knows. The pieces of a misspelling would mislead."""
        assert self.model
        if self.model.has(term):
            return "exact"
        is_slip = self.wordnet and any(guessing.is_misspelt(self.wordnet, word) for word in words(term))
        return "guessed" if self.model.can_guess(term) and not is_slip else "unknown"

    def is_attested(self, term: str) -> bool:
        """Whether the model has the whole term, or the wiki or a text has it often enough to know it."""
        in_model = self.model is not None and " " not in term and self.model.has(term)
        return in_model or self.is_linked(term) or self.uses(term, SURE_USES) >= SURE_USES

    def is_linked(self, term: str) -> bool:
        return bool(self.wiki and self.wiki.dictionary.frequencies([term])[0] >= LEAST_LINKS)

    def _evidence(self, words: Sequence[str]) -> WikiEvidence:
        """A word in capitals is read in lower case, unless the wiki often has it so, as it does "AIDS"."""
        assert self.wiki
        words = list(words)
        if shouted := [i for i, word in enumerate(words) if word.isupper()]:
            uses = self.wiki.dictionary.uses([words[i] for i in shouted])
            as_typed, others = (
                sums(uses.texts, uses.counts * ((uses.spellings == EXACT) == flag), len(shouted))
                for flag in (True, False)
            )
            for i in np.compress((as_typed < ACRONYM_LINKS) | (as_typed < others), shouted).tolist():
                words[i] = words[i].lower()
        return WikiEvidence(self.wiki, words, self.alignment, self.wordnet)

    def _is_titled(self, evidence: WikiEvidence) -> bool:
        """Whether the likeliest article's title ends in a capitalised word, as "Harry Potter" does."""
        assert self.wiki
        title = re.sub(QUALIFIER, "", self.wiki.titles.at(evidence.article[evidence.links.argmax()]))
        return " " in title and title.split()[-1][0].isupper()

    def _mix(self, parts: Sequence[str]) -> Sparse:
        assert self.wordnet
        return (
            guessing.mix_senses(self.wordnet, self.wordnet.senses(parts), np.ones(len(parts)))
            if parts
            else NOTHING
        )


def _shares(vector: Sparse) -> Sparse:
    """The entries, largest first, with values that sum to 1."""
    ids, values = vector
    order = np.argsort(-values, kind="stable")
    return ids[order], values[order] / (values.sum() or 1)
