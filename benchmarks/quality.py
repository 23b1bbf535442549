"""The tables of docs/quality.md: python -m benchmarks.quality DATA [PART...]"""

from functools import cache

import numpy as np

from benchmarks import fit_weights as fitting
from benchmarks.corpora import (
    KINDS,
    OTHERS,
    TEXTBOOKS,
    pages_of,
    parser_for,
    print_table,
    queries_of,
    reranker_of,
    tasks_of,
)
from benchmarks.peers import Peers, fixed_sample
from hotter_rerank.model.features import unpack_features
from hotter_rerank.ranking.blend import shipped_blend
from hotter_rerank.ranking.evidence import Evidence
from hotter_rerank.research.blend_fitting import Example, fit_weights
from hotter_rerank.research.evaluation import JudgedQuery
from hotter_rerank.research.metrics import ndcg, paired_interval
from hotter_rerank.research.runs import trec_id
from hotter_rerank.stores.protocol import EVERYTHING, WordSearch
from hotter_rerank.transport import Mixes

TASKS = [(name, kind) for name in TEXTBOOKS + OTHERS for kind in tasks_of(name)]
SUBJECT_TASKS = [(name, kind) for name in TEXTBOOKS for kind in KINDS[:3]]
SAMPLE_SIZES = {"chapter": 8, "section": 12, "objective": 20}
peers_of = cache(Peers)


def header(tasks):
    return ["", *(" ".join(filter(None, task)) for task in tasks)]


@cache
def examples(data, task, **training):
    return fitting.search_examples(reranker_of(data, task[0], **training), queries_of(data, *task))


def mean_quality(found, weights):
    return float(np.mean([example.quality(weights) for example in found]))


def quality_of(query: JudgedQuery, ids):
    return ndcg(query.grades(ids), query.relevant.values())


def both_orders(label, found, weights, tasks):
    """A row with book and page fields, and one without. `found` maps a task to its examples."""
    yield [label, *(mean_quality(found(task)[True], weights) if task[1] else "" for task in tasks)]
    yield [f"{label}, no page order", *(mean_quality(found(task)[False], weights) for task in tasks)]


def rankers(data):
    """Our rankers and bm25s on every task."""

    def mean(task, ids_for):
        return float(
            np.mean([quality_of(query, ids_for(task[0], query.text)) for query in queries_of(data, *task)])
        )

    def ours(ranker):
        return lambda name, text: [
            hit.id for hit in reranker_of(data, name).search(text, ranker=ranker, explainer=None)
        ]

    def peer(name, text):
        return [peers_of(data, name).pages[row].id for row in peers_of(data, name).bm25(text)[0]]

    systems = {"bm25s": peer, "`bm25`": ours("bm25"), "`hotter`": ours("hotter")}
    rows = [[label, *(mean(task, system) for task in TASKS)] for label, system in systems.items()]
    rows += both_orders(
        "`default`", lambda task: examples(data, task), shipped_blend().matrix(fitting.SIGNALS), TASKS
    )
    print_table(header(TASKS), rows)


def texts(data):
    """`Reranker.rerank` on the raw texts of BM25's top 100."""
    tasks, weights = TASKS[:10], shipped_blend("texts").matrix(fitting.TEXT_SIGNALS)[:, :1]
    found = (
        fitting.text_examples(reranker_of(data, name), queries_of(data, name, kind), pages_of(data, name))
        for name, kind in tasks
    )
    print_table(header(tasks), [["raw texts", *(mean_quality(one, weights) for one in found)]])


def ablation(data):
    """The weights are fitted again without each signal."""
    training = fitting.training_examples(lambda task: examples(data, task))
    removals = {"nothing": (), "HOTTER": fitting.SIGNALS[:2]} | {
        f"`{name}`": (name,) for name in fitting.SIGNALS[2:]
    }
    rows = []
    for label, removed in removals.items():
        weights = fitting.fit_search(training, [name for name in fitting.SIGNALS if name not in removed])
        rows += both_orders(label, lambda task: examples(data, task), weights, TASKS)
    print_table(["Without", *header(TASKS)[1:]], rows[::2] + rows[1::2])


def without_topics(data):
    """No HOTTER, no candidates from topic words, and similar pages by embedding alone; fitted again."""

    @cache
    def found(task):
        reranker, pairs = reranker_of(data, task[0]), []
        for query in queries_of(data, *task):
            snapshot = reranker.live.current()
            analyzed = snapshot.query(query.text)
            (hits,) = reranker.store.search(
                [WordSearch(analyzed.search_words(), 100)], snapshot.slot, EVERYTHING
            )
            count = len(hits)
            one_topic = Mixes(np.arange(count + 1), np.zeros(count, np.uint16), np.ones(count, np.float32))
            pages = unpack_features(snapshot.model, [hit.features for hit in hits])._replace(mixes=one_topic)
            evidence = Evidence(analyzed, pages, np.array([hit.score for hit in hits]))
            pairs.append(fitting.examples_of(evidence, [hit.ref.id for hit in hits], query))
        return fitting.by_order(pairs)

    weights = fitting.fit_search(fitting.training_examples(found), fitting.SIGNALS[2:])
    print_table(header(TASKS), both_orders("any topics", found, weights, TASKS))


def topic_models(data):
    """The other topic model, under the same weights."""
    weights, tasks = shipped_blend().matrix(fitting.SIGNALS), TASKS[:11]
    print_table(
        header(tasks),
        both_orders("LDA", lambda task: examples(data, task, topic_model="lda"), weights, tasks),
    )


def hybrid(data):
    """The hybrid's two weights are fitted on history, by the code that fits ours."""

    def example(name, query):
        peers = peers_of(data, name)
        rows, scores = peers.bm25(query.text)
        grades = query.grades(peers.pages[row].id for row in rows)
        return Example(
            peers.hybrid_signals(query.text, rows, scores), np.ones(1), grades, [*query.relevant.values()]
        )

    found = {task: [example(task[0], query) for query in queries_of(data, *task)] for task in SUBJECT_TASKS}
    weights = fit_weights(fitting.evenly(list(found.values())[:3]), np.zeros((2, 1)), fitting.PULL)
    print_table(header(SUBJECT_TASKS), [["hybrid", *(mean_quality(one, weights) for one in found.values())]])


def cross_encoder(data):
    """On a fixed sample of queries. We rank BM25's top 100 too, without our further candidates."""
    weights, scores = shipped_blend().matrix(fitting.SIGNALS), {}
    for name, kind in SUBJECT_TASKS:
        peers, sample = peers_of(data, name), fixed_sample(queries_of(data, name, kind), SAMPLE_SIZES[kind])
        for query in sample:
            rows, engine_scores = peers.bm25(query.text)
            ids = np.array([peers.pages[row].id for row in rows])
            ours = fitting.examples_for(reranker_of(data, name), query, ids.tolist(), engine_scores)
            crossed = ids[np.argsort(-peers.cross_scores(query.text, rows), kind="stable")]
            results = [
                quality_of(query, ids),
                quality_of(query, crossed),
                *(one.quality(weights) for one in ours),
            ]
            scores.setdefault((name, kind), []).append(results)
    labels = ["bm25s", "cross-encoder", "`default`", "`default`, no page order"]
    means = np.array([np.mean(task, axis=0) for task in scores.values()])
    print_table(
        header(SUBJECT_TASKS), [[label, *means[:, column].tolist()] for column, label in enumerate(labels)]
    )
    pooled = np.concatenate(list(scores.values()))
    for column in (2, 3):
        gain = paired_interval(pooled[:, column] - pooled[:, 1])
        print(
            "{} over the cross-encoder, {} queries: {:+.3f} [{:+.3f}, {:+.3f}]".format(
                labels[column], len(pooled), *gain
            )
        )


def explanations(data):
    """For the top 10 of each section query: how many hits are explained, and by a page of their chapter."""
    rows = []
    for name in TEXTBOOKS:
        chapters = {
            page: number
            for number, query in enumerate(queries_of(data, name, "chapter"))
            for page in query.relevant
        }
        hits = [
            hit
            for query in queries_of(data, name, "section")
            for hit in reranker_of(data, name).search(query.text)
        ]
        pairs = [(trec_id(hit.id), trec_id(hit.explanation.id)) for hit in hits if hit.explanation]
        same = sum(hit in chapters and chapters[hit] == chapters.get(other) for hit, other in pairs)
        rows.append([name, len(pairs) / len(hits), same / len(pairs)])
    print_table(["", "explained", "from the hit's chapter"], rows)


def encoders(data):
    """The candidates for each language's default, on its smallest collection."""
    weights, rows = shipped_blend().matrix(fitting.SIGNALS), []
    for name, other in (
        ("cisi", "google-bert/bert-base-uncased"),
        ("xquad-de", "google-bert/bert-base-german-cased"),
    ):
        for training in ({}, {"encoder": other}):
            sample = queries_of(data, name)[:: 1 if name == "cisi" else 4]
            found = fitting.search_examples(reranker_of(data, name, **training), sample)[False]
            rows.append([name, training.get("encoder", "default"), mean_quality(found, weights)])
    print_table(["", "encoder", "nDCG@10"], rows)


PARTS = {
    part.__name__: part
    for part in (
        rankers,
        ablation,
        without_topics,
        topic_models,
        texts,
        explanations,
        hybrid,
        cross_encoder,
        encoders,
    )
}

if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("parts", nargs="*", help=f"by default all of: {', '.join(PARTS)}")
    arguments = parser.parse_args()
    for part in arguments.parts or PARTS:
        PARTS[part](arguments.data)
