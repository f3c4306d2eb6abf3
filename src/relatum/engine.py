"""`open`, and the `Engine` that it returns. The work is done by the packages below."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from relatum import cypher as library
from relatum.core.arguments import one_or_many
from relatum.core.arrays import Bools, Floats
from relatum.files.opening import File
from relatum.files.pairs import Layout
from relatum.graph.concepts.items import items_of
from relatum.graph.reading.meaning import Lookup
from relatum.graph.terms import PartOfSpeech
from relatum.measures import inputs, registry, scoring
from relatum.measures.inputs import Term
from relatum.measures.options import Option
from relatum.measures.registry import DEFAULT
from relatum.tasks import extraction
from relatum.tasks.cluster import scores_on_cluster
from relatum.tasks.explanation import Explanation
from relatum.tasks.extraction import Relations
from relatum.tasks.lookup import Reading, readings
from relatum.tasks.nearest import nearest
from relatum.tasks.workspace import Workspace

if TYPE_CHECKING:
    import networkx
    import pyarrow
    import scipy.sparse

    from relatum.evaluation.results import Evaluation
    from relatum.ingest.ontology.columns import Columns

Scorer: TypeAlias = File | Callable[[str, str], float | None]
Scorers: TypeAlias = Scorer | Mapping[str, Scorer]


def open(
    store: File | None = None,
    *,
    username: str | None = None,
    password: str | None = None,
    database: str | None = None,
    memory: int | str | None = None,
) -> "Engine":
    """Open a store: a folder or a Neo4j URI. By default `$RELATUM_STORE`, or else the user's data folder.

    A folder that does not exist yet is an empty store. The credentials are for Neo4j, and default to
    `$NEO4J_USERNAME`, `$NEO4J_PASSWORD` and `$NEO4J_DATABASE`. `memory` is how much all the measures
    together may fill with vectors: by default `$RELATUM_MEMORY`, or else "512MB".

    Raises `StoreError` for a damaged or newer store, and `DatabaseError` if the server cannot be read.

    >>> with relatum.open() as kb:
    ...     kb.score("dog.n.01", "cat.n.01", "path")
    0.2
    """
    return Engine(Workspace.open(store, (username, password, database), memory=memory))


class Engine:
    """Scores terms and documents against a store. Get one from `relatum.open`.

    A term is one of:

    - a word or phrase, inflected or not: `"geese"`, `"ice cream"`
    - a word of another language, with its code: `"gatto@it"`, or `"gatto"` with the option `lang="it"`
    - a synset, by NLTK's name or as NLTK's object: `"dog.n.01"`
    - an article or a category: `"wiki:Sea otter"`, `"wiki:Category:Otters"`
    - a concept of an ontology, by id or label: `"go:GO:0005634"`, `"go:nucleus"`
    - a set of terms, which the option `combine` scores: `{"tea", "milk"}`, `"{tea|milk}"`
    - an annotated item, which is the set of its concepts: `"hp:OMIM:147791"`

    A measure is named as `measures()` lists it. Its options go after a colon, or in keywords:

    >>> kb.score("dog", "cat", "li:alpha=0.1,pos=n") == kb.score("dog", "cat", "li", alpha=0.1, pos="n")
    True

    Every method that takes a measure raises `MeasureError` for an unknown measure or option, and
    `MissingSourceError` if the store lacks what the measure needs. A missing WordNet is ingested at first
    use. All errors derive from `RelatumError`.

    An engine can be shared among threads, and sent to worker processes.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<relatum.Engine {self._workspace}: {', '.join(self._workspace.store.sources) or 'empty'}>"

    def score(self, a: Term, b: Term, measure: str = DEFAULT, **options: Option) -> float:
        """How related two terms are; NaN if the measure has no score for them.

        Raises `UnknownTermError` for a term that the measure does not know.

        >>> round(kb.score("dog", "wolf", "wup"), 3)
        0.929
        """
        terms = inputs.checked_term(a), inputs.checked_term(b)
        return scoring.score(self._workspace.measure_for(terms, measure, **options), *terms)

    def scores(
        self,
        pairs: Iterable[Sequence[Term]],
        measure: str = DEFAULT,
        *,
        cluster: str | None = None,
        **options: Option,
    ) -> Floats:
        """The score of each pair, from 2-tuples or a frame of two columns. An unknown term gives NaN.

        `cluster` is the address of a Dask scheduler whose workers see the store's folder.

        Raises `InputError` for an item that is not a pair.

        >>> kb.scores([("dog", "cat"), ("dog", "qwxz")], "path")
        array([0.2, nan])
        """
        terms = inputs.flatten(pairs)
        chosen = self._workspace.measure_for(terms, measure, **options)
        return scoring.scores(chosen, terms) if cluster is None else scores_on_cluster(chosen, terms, cluster)

    def matrix(
        self,
        rows: Iterable[Term],
        columns: Iterable[Term] | None = None,
        measure: str = DEFAULT,
        **options: Option,
    ) -> Floats:
        """The score of each of `rows` with each of `columns`, which default to the rows.

        Raises `LimitError` past 500 million cells.

        >>> kb.matrix(["dog", "cat"], measure="path").tolist()
        [[1.0, 0.2], [0.2, 1.0]]
        """
        rows = inputs.listed(rows)
        return scoring.matrix(self._workspace.measure_for(rows, measure, **options), rows, columns)

    def known(self, terms: Iterable[Term], measure: str = DEFAULT, **options: Option) -> Bools:
        """Which of the terms the measure knows.

        Raises `InputError` for one string in place of a list.

        >>> kb.known(["geese", "qwxz"]).tolist()
        [True, False]
        """
        terms = inputs.listed(terms)
        return scoring.known(self._workspace.measure_for(terms, measure, **options), terms)

    def lookup(
        self,
        terms: Iterable[Term],
        *,
        lookup: Lookup = "corrected",
        pos: PartOfSpeech | None = None,
        lang: str | None = None,
    ) -> list[Reading]:
        """How each term is read, by all the sources together.

        `lookup` is how far a term may be from what it is read as: "exact", "inflected", "guessed" or
        "corrected". Every built-in measure has the same option, but none corrects unless it is told to.

        Raises `InputError` for one string in place of a list.

        >>> [(reading.status, reading.form) for reading in kb.lookup(["geese", "lipstik", "qwxz"])]
        [('inflected', 'goose'), ('corrected', 'lipstick'), ('unknown', '')]
        """
        return readings(self._workspace.measure(DEFAULT, lookup=lookup, pos=pos, lang=lang), terms)

    def score_texts(self, a: str, b: str, measure: str = DEFAULT, **options: Option) -> float:
        """How related two documents are; NaN if one has no word that the measure knows.

        Raises `MeasureError` for a measure that compares terms only.

        >>> kb.score_texts("Dogs bark.", "Wolves howl.") > kb.score_texts("Dogs bark.", "Shares fell.")
        True
        """
        return float(self.text_matrix([a], [b], measure, **options)[0, 0])

    def text_scores(
        self, pairs: Iterable[Sequence[str]], measure: str = DEFAULT, **options: Option
    ) -> Floats:
        """The score of each pair of sentences or documents, from 2-tuples or a frame of two columns.

        Raises `InputError` for an item that is not a pair.

        >>> kb.text_scores([("Dogs bark.", "Dogs bark."), ("Dogs bark.", "")])
        array([ 1., nan])
        """
        return scoring.text_scores(self._workspace.measure(measure, **options), inputs.flatten(pairs))

    def text_matrix(
        self,
        texts: Iterable[str],
        columns: Iterable[str] | None = None,
        measure: str = DEFAULT,
        **options: Option,
    ) -> Floats:
        """The score of each of `texts` with each of `columns`, which default to the same texts.

        Raises `LimitError` past 500 million cells, or for a document of over 100 million characters.

        >>> kb.text_matrix(["Dogs bark.", "Wolves howl.", "Shares fell."]).shape
        (3, 3)
        """
        return scoring.text_matrix(self._workspace.measure(measure, **options), texts, columns)

    def nearest(
        self,
        term: Term,
        k: int = 10,
        measure: str = DEFAULT,
        *,
        among: Iterable[Term] | None = None,
        rare: bool = False,
        offensive: bool = False,
        **options: Option,
    ) -> list[tuple[str, float]]:
        """The `k` terms most related to `term`, best first: of its own kind, or `among` those given.

        The terms are familiar ones, each once, and none is a form of `term`. `rare` admits the long tail,
        and `offensive` slurs and obscenities. With both, or with `among`, nothing is left out.
        An item, or a set of concepts of an annotated ontology, finds items. The answer is in the language of
        the option `lang`, or else in the term's.

        Raises `UnknownTermError` for an unknown `term`, and `LimitError` unless `k` is from 1 to 10,000.

        >>> [term for term, score in kb.nearest("violin", 1, among=["river", "cello"])]
        ['cello']
        """
        cue = inputs.checked_term(term)
        return nearest(
            self._workspace.measure_for([cue], measure, **options),
            cue,
            k,
            among,
            rare=rare,
            offensive=offensive,
        )

    def explain(self, a: Term, b: Term, measure: str = DEFAULT, **options: Option) -> Explanation:
        """The score of two terms, with the senses chosen and the path or evidence behind it.

        Raises `UnknownTermError` for a term that the measure does not know.

        >>> kb.explain("pilot", "poet", "wup").summary
        'They meet at person.n.01 (7 edges apart, depth 7).'
        """
        terms = inputs.checked_term(a), inputs.checked_term(b)
        return Explanation.of(scoring.explain(self._workspace.measure_for(terms, measure, **options), *terms))

    def explain_texts(self, a: str, b: str, measure: str = DEFAULT, **options: Option) -> Explanation:
        """The score of two documents, as `score_texts` gives it, with what adds most to it.

        Raises `MeasureError` for a measure that compares terms only.

        >>> why = kb.explain_texts("Dogs bark.", "Wolves howl.")
        >>> why.score == kb.score_texts("Dogs bark.", "Wolves howl."), len(why.evidence)
        (True, 8)
        """
        return Explanation.of(scoring.explain_texts(self._workspace.measure(measure, **options), a, b))

    @staticmethod
    def measures() -> list[dict[str, Any]]:
        """Every measure, with its range, the sources that it needs, and its options.

        >>> next(row["range"] for row in kb.measures() if row["name"] == "wup")
        [0.0, 1.0]
        """
        return [registry.find(name).describe() for name in registry.names()]

    def match(
        self,
        terms: Iterable[Term],
        labels: Iterable[Term] | str | None = None,
        k: int = 1,
        threshold: float | None = None,
        measure: str = DEFAULT,
        **options: Option,
    ) -> "pyarrow.Table":
        """Each term or short text with its `k` best labels, in order: `term`, `label`, `score` and `status`.

        `labels` is a list, or the name of an ontology, which adds the column `description`. With none, each
        term is matched with the others, which finds duplicates. A blank or unknown term, or one with no
        score of `threshold` or more, has one row with a null label. Spelling is corrected unless `lookup`
        says otherwise, and `status` says how the term was read.

        Raises `InputError` for no labels, and `LimitError` for over 200,000.

        >>> kb.match(["poodles", "trumpett", "N/A"], ["Pets", "Music"])["label"].to_pylist()
        ['Pets', 'Music', None]
        """
        from relatum.tasks.match import match

        return match(self._workspace.correcting(measure, **options), terms, labels, k, threshold)

    def search(
        self,
        query: str | Iterable[str] | None = None,
        k: int = 10,
        source: str | None = None,
        *,
        like: str | int | None = None,
        explain: bool = False,
    ) -> list[Any]:
        """The `k` documents that best fit a query, as (id, score); for several queries, a list for each.

        `source` is a corpus's name or "wikipedia"; by default the wiki, or else the only corpus. `like` is
        the id of a document to find others like. The best score is 1. With `explain`, each result ends with
        a list of `Evidence`: the words and concepts that matched.

        Raises `MissingSourceError` if the store holds no text, and `UnknownTermError` for an unknown `like`.

        >>> notes = relatum.open("notes")
        >>> _ = notes.ingest_corpus("notes.txt")
        >>> notes.search("otter", 1)
        [('notes.txt:1', 1.0)]
        """
        from relatum.tasks.search import search

        return self._workspace.use(lambda store: search(store, query, like, k, source, explain))

    def annotate(
        self,
        text: str | Iterable[str],
        to: str | None = None,
        spans: Iterable[Any] | None = None,
        *,
        explain: bool = False,
        cluster: str | None = None,
    ) -> list[Any]:
        """The words and phrases of a text, each a `Mention` of what it means there; or a list for each.

        `to` is "wordnet", "wikipedia" or an ontology's name; by default, all that the store holds. With
        `spans` it only chooses, and gives one mention for each. A span is (start, end), and then perhaps a
        part of speech and a lemma. `explain` fills in each mention's `clues`. `cluster` is as for `scores`.

        Raises `InputError` for a span that is not in the text.

        >>> [mention.concept for mention in kb.annotate("The bank lends money.", "wordnet", [(4, 8)])]
        ['depository_financial_institution.n.01']
        """
        from relatum.tasks.annotate import annotate, targets

        self._workspace.use(lambda store: targets(store, to))
        return annotate(self._workspace.store, text, to, spans, explain, cluster)

    def features(
        self, terms: Iterable[Term], measure: str = DEFAULT, **options: Option
    ) -> "scipy.sparse.csr_array":
        """A row of unit length for each term, and of zeros for an unknown one. The store fixes the columns.

        Raises `MeasureError` for a measure that is no cosine of vectors.

        >>> kb.features(["dog", "wolf"], "walk").shape
        (2, 117659)
        """
        from relatum.tasks import features

        return features.of_terms(self._workspace.measure(measure, **options), terms)

    def text_features(
        self, texts: Iterable[str], measure: str = DEFAULT, **options: Option
    ) -> "scipy.sparse.csr_array":
        """As `features`, for documents.

        Raises `MeasureError` for a measure that compares terms only.

        >>> kb.text_features(["Dogs bark."], "walk").shape
        (1, 117659)
        """
        from relatum.tasks import features

        return features.of_texts(self._workspace.measure(measure, **options), texts)

    def extract(
        self,
        terms: Iterable[Term] | os.PathLike[str],
        top_percent: float = 10,
        measure: str = DEFAULT,
        *,
        gamma: float | None = None,
        seed: int = 0,
        **options: Option,
    ) -> Relations:
        """For each term, the `top_percent` of the others that are most related: (a, b, score), best first.

        `terms` is a list, or the `Path` of a file with one on each line. A relation is kept only if its
        score, normalised from 0 to 1 over all pairs, is above `gamma`. `seed` decides among ties.

        Raises `InputError` for fewer than two terms, and `LimitError` for over 200,000.

        >>> [(a, b) for a, b, score in kb.extract(["dog", "wolf", "car", "truck"])]
        [('dog', 'wolf'), ('wolf', 'dog'), ('car', 'truck'), ('truck', 'car')]
        """
        every = extraction.listed(terms)
        return extraction.extract(
            self._workspace.measure_for(every, measure, **options), every, top_percent, gamma, seed
        )

    def evaluate(
        self,
        datasets: File | Iterable[File],
        measures: Scorers | Iterable[Scorers] = DEFAULT,
        *,
        report: File | None = None,
        learning_curve: bool = False,
        pos: bool = False,
        ties: str = "shuffle",
        resamples: int = 1000,
        seed: int = 0,
        columns: Sequence[str | int] | None = None,
        header: bool | None = None,
        separator: str | None = None,
        encoding: str = "utf-8",
    ) -> "Evaluation":
        """Compare measures with people's judgements: a list with a dict for each data set and measure.

        A data set is a name from `datasets()`, or a file whose layout the last four options can give. A
        measure is a name, a function of two terms, a file of scores, or a dict of labels to those. `report`
        is an HTML file to write. `learning_curve` runs the text measures again on samples of their corpus.
        `pos` uses the data set's part-of-speech tags. `ties="file"` breaks ties on BLESS by the file's
        order, as its paper did, which inflates F1.

        Raises `InputError` for an unreadable file, and `DownloadError` if a named set cannot be fetched.

        >>> kb.evaluate("ratings.csv", "wup")[0]["spearman"] > 0.5
        True
        """
        from relatum.evaluation import experiment, runs

        settings = runs.Settings(seed, resamples, pos, ties)
        layout = Layout(columns, header, separator, encoding)
        return experiment.evaluate(
            self._workspace, datasets, measures, settings, layout, report, learning_curve
        )

    @staticmethod
    def datasets() -> list[dict[str, str]]:
        """The gold sets that `evaluate` knows by name, and whom to credit for each.

        >>> "ws353" in [row["name"] for row in kb.datasets()]
        True
        """
        from relatum.evaluation import catalogue

        return catalogue.listing()

    def ingest_wordnet(self, path: File | None = None, *, replace: bool = False) -> dict[str, Any]:
        """Add a WordNet folder or zip, or a WN-LMF or .tab file. By default it is found or downloaded.

        Like every ingest, it returns the source's entry in `info()`. It raises `InputError` for a file that
        it cannot read, and `StoreError` if the store holds another such source and `replace` is not set.

        >>> kb.ingest_wordnet()["counts"]["Synset"]
        117659
        """
        from relatum.ingest.wordnet.job import job

        return self._workspace.ingest(job(path), replace)

    def ingest_lexicon(
        self, source: File | Iterable[File], *, encoding: str = "utf-8", replace: bool = False
    ) -> dict[str, Any]:
        """Add the words of other languages to the wordnet: .tab or WN-LMF files, or codes to download by.

        The words join those that the store has of their language, unless `replace` is set.

        Raises `InputError` for a file whose synsets are not the wordnet's, and `DownloadError` for a code.

        >>> both = relatum.open("both")
        >>> both.ingest_lexicon("italian.tab")["counts"]
        {'SENSE': 2, 'Word': 2}
        >>> both.score("gatto@it", "cat", "wup")
        1.0
        """
        return self._workspace.ingest_lexicon(source, encoding, replace)

    def ingest_wikipedia(
        self,
        paths: File | Iterable[File] = (),
        *,
        text: bool = True,
        infobox_fields: bool = False,
        wiki: str | None = None,
        date: str | None = None,
        mirror: str | None = None,
        conventions: File | None = None,
        cluster: str | None = None,
        replace: bool = False,
    ) -> dict[str, Any]:
        """Add the dump files of one wiki, or download those of `wiki`, such as "simplewiki".

        `text` keeps the articles' text, and `infobox_fields` the field of each infobox link. `date` and
        `mirror` choose the download. `conventions` is a file of further template names for the wiki's
        language, and `cluster` the address of a Dask scheduler.

        Raises `InputError` for a file that is no whole dump, and `DownloadError` if a download fails.

        >>> relatum.open("wiki").ingest_wikipedia("dump.xml")["details"]["articles"]
        2
        """
        from relatum.ingest.wikipedia.job import job

        download = {"wiki": wiki, "date": date, "mirror": mirror}
        work = job(
            paths,
            store=self._workspace.store.path,
            text=text,
            infobox_fields=infobox_fields,
            conventions=conventions,
            cluster=cluster,
            **download,
        )
        return self._workspace.ingest(work, replace)

    def ingest_corpus(
        self,
        paths: File | Iterable[File],
        *,
        name: str | None = None,
        language: str = "en",
        encoding: str = "utf-8",
        field: str | None = None,
        lines: bool | None = None,
        replace: bool = False,
    ) -> dict[str, Any]:
        """Add your own texts: folders of text files, files of one document a line, tables or JSON Lines.

        `field` holds the text in CSV, TSV, Parquet or JSON Lines; by default "text". `lines` says whether a
        text file holds a document on each line; by default one named here does, and one in a folder does not.

        Raises `InputError` for a file that is not such text.

        >>> relatum.open("texts").ingest_corpus("notes.txt")["counts"]
        {'text': 2}
        """
        from relatum.ingest.corpus import job

        work = job(paths, name=name, language=language, encoding=encoding, field=field, lines=lines)
        return self._workspace.ingest(work, replace)

    def ingest_ontology(
        self,
        source: "File | networkx.DiGraph",
        *,
        name: str | None = None,
        columns: "Columns | None" = None,
        header: bool | None = None,
        encoding: str = "utf-8",
        replace: bool = False,
    ) -> dict[str, Any]:
        """Add your own concepts: a table, paths, tree numbers, OBO, OWL, SKOS, obographs or a networkx graph.

        `columns` names a table's child and parent, and then perhaps its label; or it maps roles to columns.

        Raises `InputError` for a source that holds no hierarchy, or a table whose graph is in doubt.

        >>> zoo = relatum.open("zoo")
        >>> zoo.ingest_ontology("animals.csv")["counts"]["Concept"]
        3
        """
        from relatum.ingest.ontology.job import job

        return self._workspace.ingest(
            job(source, name=name, encoding=encoding, columns=columns, header=header), replace
        )

    def ingest_annotations(
        self,
        path: File,
        *,
        ontology: str | None = None,
        database: str | Iterable[str] | None = None,
        evidence: str | Iterable[str] | None = None,
        without_evidence: str | Iterable[str] | None = None,
        aspect: str | Iterable[str] | None = None,
        columns: "Columns | None" = None,
        encoding: str = "utf-8",
        replace: bool = False,
    ) -> dict[str, Any]:
        """Add items with their concepts, from GAF, HPOA or a table. They then give the ontology's IC.

        `ontology` may be left out if there is one. The next four choose rows, by codes such as "OMIM", "IEA"
        and "P". `columns` names a table's item and term, and then perhaps its label and frequency.

        Raises `InputError` if most terms are not the ontology's, or a filter matches no row.

        >>> farm = relatum.open("farm")
        >>> _ = farm.ingest_ontology("animals.csv")
        >>> farm.ingest_annotations("pets.csv")["counts"]
        {'ANNOTATED': 2, 'Item': 1}
        """
        from relatum.ingest.ontology.annotations import job

        filters = {
            "database": database,
            "evidence": evidence,
            "without_evidence": without_evidence,
            "aspect": aspect,
        }
        return self._workspace.ingest(
            job(self._workspace.store, path, ontology, filters, columns, encoding), replace
        )

    def ingest_vectors(
        self, source: File, *, language: str = "en", encoding: str = "utf-8", replace: bool = False
    ) -> dict[str, Any]:
        """Add a pretrained model, which `hybrid` then draws on, and `embedding` uses alone.

        `source` is a sentence encoder in ONNX, by its name on the hub or its folder; or a file of word
        vectors, in `language` and `encoding`. The store keeps a copy, so it then works offline.

        Raises `InputError` for a file that is cut off or a model that is no encoder, `DownloadError` if the
        hub fails, and `MissingExtraError` for an encoder without the extra `encoder`.

        >>> relatum.open("model").ingest_vectors("vectors.txt")["counts"]
        {'words': 2}
        """
        from relatum.ingest.vectors.job import job

        return self._workspace.ingest(job(source, language=language, encoding=encoding), replace)

    def items(self, ontology: str) -> dict[str, frozenset[str]]:
        """An ontology's annotated items, each with its concepts.

        Raises `MissingSourceError` if it has none.

        >>> {name: sorted(concepts) for name, concepts in relatum.open("farm").items("animals").items()}
        {'animals:Ada': ['animals:cat', 'animals:dog']}
        """
        return items_of(self._workspace.store, ontology)

    def cypher(
        self,
        query: str,
        /,
        *,
        time_limit: float | None = None,
        memory_limit: int | str | None = None,
        allow_files: bool = False,
        **parameters: object,
    ) -> "pyarrow.Table":
        """Run Cypher, or a query of the library by its name, on the server or the embedded database.

        `time_limit` is in seconds. On the embedded database a query also stops at `memory_limit`, by default
        about "2GB", and reads or writes files only with `allow_files`. It also has the functions
        `relatedness(a, b)` and `relatedness_by(a, b, measure)`, which give null for an unknown term.

        Raises `InputError` for a missing parameter, and `DatabaseError` if the query is rejected or stopped.

        >>> kb.cypher("MATCH (s:Synset {name: $name}) RETURN s.pos AS pos", name="dog.n.01").to_pylist()
        [{'pos': 'n'}]
        """
        from relatum.graph.databases.base import Limits, run

        limits = Limits.of(time_limit, memory_limit, allow_files)
        return run(self._workspace.database(), query, parameters, limits, self._workspace.store)

    @staticmethod
    def queries() -> list[dict[str, Any]]:
        """The library: each query's name, parameters, summary, and text for "ladybug" and for "neo4j".

        >>> next(row["parameters"] for row in kb.queries() if row["name"] == "wup")
        ['a', 'b']
        """
        return [library.describe(name) for name in library.names()]

    def to_networkx(
        self,
        terms: Term | Iterable[Term],
        hops: int = 2,
        *,
        edges: Iterable[str] | None = None,
        fan_out: int = 50,
        limit: int = 1_000_000,
    ) -> "networkx.MultiDiGraph":
        """The nodes within `hops` edges of one term or several, and the edges among them.

        Nodes are keyed by their terms. Nodes and edges have the schema's properties, and their label or type
        in `type`. `edges` names the types to follow and include; by default all but GLOSS. A node brings in
        at most `fan_out` neighbours of each type and direction, and is marked `hub` if it has more.

        Raises `UnknownTermError` for a term in no source, and `LimitError` past `limit` nodes and edges.

        >>> kb.to_networkx("dog.n.01", hops=1).has_edge("dog.n.01", "canine.n.02")
        True
        """
        from relatum.graph.neighbourhood import neighbourhood

        names = [inputs.checked_term(term) for term in one_or_many(terms)]
        types = None if edges is None else one_or_many(edges)
        return self._workspace.use(lambda store: neighbourhood(store, names, hops, types, fan_out, limit))

    def push(
        self,
        uri: str,
        *,
        replace: bool = False,
        username: str | None = None,
        password: str | None = None,
        database: str | None = None,
    ) -> dict[str, int]:
        """Load the graph into Neo4j, or finish a push that failed. Returns the rows written for each source.

        Raises `DatabaseError` if the server cannot be reached, or if it holds another wordnet, wiki or
        ontology of the same name and `replace` is not set.

        >>> relatum.open("zoo").push(uri)
        {'ontology:animals': 5}
        """
        return self._workspace.push(uri, (username, password, database), replace)

    def pull(
        self,
        uri: str,
        *,
        replace: bool = False,
        username: str | None = None,
        password: str | None = None,
        database: str | None = None,
    ) -> dict[str, dict[str, Any]]:
        """Read the graph in Neo4j into this store. Returns each source's entry in `info()`.

        Raises `DatabaseError` if the server has no graph of relatum's, and `StoreError` if a source differs
        from the store's own and `replace` is not set.

        >>> list(relatum.open("copy").pull(uri))
        ['ontology:animals']
        """
        return self._workspace.pull(uri, (username, password, database), replace)

    def relate(
        self,
        uri: str,
        label: str,
        property: str,
        k: int = 10,
        measure: str = DEFAULT,
        *,
        threshold: float | None = None,
        username: str | None = None,
        password: str | None = None,
        database: str | None = None,
        **options: Option,
    ) -> dict[str, int]:
        """Join each of your own nodes in Neo4j to the `k` most related, by their text in `property`.

        The edges are `RELATED_TO {score, measure}`. A later run for the same label and property replaces
        them, and no others. Returns the counts of `nodes`, of those left `unjoined`, and of `edges`.

        Raises `InputError` if no node has the label and property, and `DatabaseError` as `push` does.

        >>> _ = relatum.open(uri).cypher("CREATE (:Pet {name: 'dog'}), (:Pet {name: 'cat'})")
        >>> relatum.open("zoo").relate(uri, "Pet", "name")
        {'nodes': 2, 'unjoined': 0, 'edges': 2}
        """
        chosen, login = self._workspace.correcting(measure, **options), (username, password, database)
        return self._workspace.relate(uri, login, chosen, measure, label, property, k, threshold)

    def export(self, folder: File, *, database: str | None = None) -> str:
        """Write files for `neo4j-admin database import` into a new folder. Returns the command to run.

        Raises `InputError` if the folder is not empty.

        >>> relatum.open("zoo").export("for-neo4j").split()[:3]
        ['neo4j-admin', 'database', 'import']
        """
        from relatum.graph.databases.export import export

        return export(self._workspace.graph(), folder, database)

    def refresh(self, *, write_back: bool = False) -> int:
        """See what has changed in the store or the server since it was opened.

        `write_back` also updates the `depth` and `ic` that Cypher reads in Neo4j. Returns the number of
        nodes that it changed. Raises what `open` does.

        >>> kb.refresh()
        0
        """
        return self._workspace.refresh(write_back)

    def info(self) -> dict[str, Any]:
        """Where the store is, and each source's name, date, checksum, options and counts.

        Raises `StoreError` if a table is damaged.

        >>> kb.info()["sources"]["wordnet"]["name"]
        'WordNet 3.0'
        """
        return self._workspace.info()

    def close(self) -> None:
        """Release caches, databases and connections. They are opened again if the engine is used.

        >>> kb.close()
        """
        self._workspace.close()
