"""Turn a match into a verdict, with the pages and the passage that support it."""

import textwrap

import numpy as np

from hotter_rerank.pages import Page
from hotter_rerank.ranking.query import Query
from hotter_rerank.research.coverage.results import Finding, Place, Verdict
from hotter_rerank.research.coverage.search import COVERED, WEAK, Match
from hotter_rerank.research.coverage.shelf import Book
from hotter_rerank.text.normalize import normalize
from hotter_rerank.text.words import split_sentences

_MOST_ILLEGIBLE = 0.15  # of a book's pages; its index and bibliography stay below that
_MOST_BLANK = 0.5
_CITED_SHARE = 0.65  # of the best page's score
_LONGEST_PASSAGE = 400  # characters


def finding_of(book: Book, match: Match, best_page: Page | None) -> Finding:
    """`best_page` is the first of `match.pages`, if it could still be read."""
    demand = match.demand
    if not len(demand.whole.terms):
        note = "The unit has no words to look for."
        return Finding(demand.unit.id, book.name, "not assessable", 0.0, [], None, "", [], note)
    score = round(match.score, 2)
    is_found = score >= WEAK or match.stretches.max() >= COVERED  # one covered part is enough for `weak`
    note = "" if is_found else _doubt(book)
    verdict: Verdict = "covered" if score >= COVERED else "weak"
    if not is_found:
        verdict = "not assessable" if note else "not found"
    # In a covered unit, only a sentence that is clearly absent is worth a remark.
    least = WEAK if verdict == "covered" else COVERED
    scored = zip(demand.sentences, match.sentences.round(2), strict=True)
    return Finding(
        demand.unit.id,
        book.name,
        verdict,
        score,
        pages=_cited(match) if is_found else [],
        best=match.pages[0][1] if best_page else None,
        passage=_passage(demand.whole, best_page.text) if best_page else "",
        uncovered=[] if note else [sentence.text for sentence, own in scored if own < least],
        note=note,
    )


def _doubt(book: Book) -> str:
    """Why absence cannot be shown for this book, if it cannot."""
    illegible, blank = book.conditions["illegible"], book.conditions["blank"]
    if illegible > _MOST_ILLEGIBLE * (len(book) - blank):
        return f"{illegible:,} of {len(book):,} pages are poor OCR, or not in the index's language."
    if blank > _MOST_BLANK * len(book):
        return f"{blank:,} of {len(book):,} pages have no text."
    return ""


def _cited(match: Match) -> list[Place]:
    best = match.pages[0][0]
    least = min(best, max(1, _CITED_SHARE * best))
    places = [place for score, place in match.pages if score >= least]
    return sorted(places, key=lambda place: (place.position is None, place.position or 0))


def _passage(query: Query, text: str) -> str:
    """The sentence that has most of the query's terms, by weight, and what follows it."""
    model, sentences = query.model, split_sentences(normalize(text)) or [""]
    shared = (np.intersect1d(model.vocabulary.ids(sentence), query.terms) for sentence in sentences)
    first = int(np.argmax([model.term_weights[terms].sum() for terms in shared]))
    passage = " ".join(sentences[first : first + 2])[: 2 * _LONGEST_PASSAGE]
    return textwrap.shorten(passage, _LONGEST_PASSAGE, placeholder=" …")
