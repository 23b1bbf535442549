"""What `hotter adapt` does to the held-out loss and to ranking.

python -m benchmarks.adapt DATA [--collection cisi] [--encoder NAME] [--epochs 1]
"""

import numpy as np

from benchmarks.corpora import BUILD, OTHERS, pages_of, parser_for, print_table, queries_of
from hotter_rerank import Indexer, Reranker
from hotter_rerank.model.training import ENGLISH_ENCODER
from hotter_rerank.research.adapt import Adaptation, adapt_encoder
from hotter_rerank.research.metrics import ndcg, paired_interval

RANKERS = ("default", "hotter")


def scores_with(encoder, folder, pages, queries):
    """Each ranker's nDCG@10 for each query. The topics do not depend on the encoder."""
    Indexer.open(folder).index(pages, encoder=encoder)
    reranker = Reranker.open(folder)

    def score(query, ranker):
        hits = reranker.search(query.text, ranker=ranker, explainer=None)
        return ndcg(query.grades(hit.id for hit in hits), query.relevant.values())

    return np.array([[score(query, ranker) for query in queries] for ranker in RANKERS])


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--collection", choices=OTHERS, default="cisi")
    parser.add_argument("--encoder", default=ENGLISH_ENCODER)
    parser.add_argument("--epochs", type=float, default=1.0)
    arguments = parser.parse_args()
    pages, queries = (read(arguments.data, arguments.collection) for read in (pages_of, queries_of))
    folder = BUILD / f"adapt-{arguments.collection}-{arguments.epochs}-{arguments.encoder.replace('/', '-')}"

    texts = [page.text for page in pages]
    outcome = adapt_encoder(texts, folder / "encoder", Adaptation(arguments.encoder, arguments.epochs))
    print(outcome, end="\n\n", flush=True)
    before = scores_with(arguments.encoder, folder / "before", pages, queries)
    after = scores_with(folder / "encoder", folder / "after", pages, queries)
    print_table(
        ["nDCG@10", "Before", "After", "Change", "95% from", "to"],
        [
            [ranker, float(old.mean()), float(new.mean()), *paired_interval(new - old)]
            for ranker, old, new in zip(RANKERS, before, after, strict=True)
        ],
    )


if __name__ == "__main__":
    main()
