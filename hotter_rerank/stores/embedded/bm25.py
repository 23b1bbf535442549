"""A model's BM25 index. It holds that model's terms, so a change of language switches with the model."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import tantivy
from filelock import FileLock

from hotter_rerank.errors import StoreError
from hotter_rerank.stores.protocol import Scope, WordSearch
from hotter_rerank.text.analyzer import Analyzer

_WRITER_BYTES = 128_000_000


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field("number", indexed=True, fast=True)
    builder.add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
    builder.add_text_field("book", tokenizer_name="raw", index_option="basic")
    return builder.build()


def is_readable(folder: Path) -> bool:
    """It is not if it is missing or damaged, or if tantivy has dropped its format."""
    try:
        tantivy.Index.open(str(folder)).searcher()
    except ValueError:
        return False
    return True


def write_pages(folder: Path, analyzer: Analyzer, pages: Iterable[tuple[int, str | None, str]]) -> None:
    """Add or replace pages, given as (number, book, text), in one commit."""
    folder.mkdir(exist_ok=True)
    with FileLock(folder / "writer.lock"):
        writer = tantivy.Index(_schema(), str(folder)).writer(_WRITER_BYTES, num_threads=1)
        for number, book, text in pages:
            document = tantivy.Document()
            document.add_integer("number", number)
            document.add_text("terms", " ".join(analyzer.terms(text)))
            if book is not None:
                document.add_text("book", book)
            writer.delete_documents_by_term("number", number)
            writer.add_document(document)
        writer.commit()
        writer.wait_merging_threads()


class Bm25:
    """Searches the index as it was when this was opened."""

    def __init__(self, folder: Path, analyzer: Analyzer) -> None:
        try:
            index = tantivy.Index.open(str(folder))
        except ValueError as error:
            raise StoreError(
                f"The BM25 index {folder} cannot be read ({error}). Run `hotter reindex`."
            ) from error
        index.config_reader("manual")
        self._searcher, self._schema, self._analyzer = index.searcher(), index.schema, analyzer

    def search(self, search: WordSearch, scope: Scope) -> list[tuple[int, float]]:
        """The numbers and scores of the best pages."""
        weights: dict[str, float] = defaultdict(float)
        for word, weight in search.words.items():
            weights[self._analyzer.term(word)] += weight
        query, occur = tantivy.Query, tantivy.Occur
        terms = [
            query.boost_query(query.term_query(self._schema, "terms", term, "freq"), weights[term])
            for term in weights
        ]
        matching = query.boolean_query([(occur.Should, term) for term in terms])
        if scope.books is not None:
            books = query.const_score_query(query.term_set_query(self._schema, "book", list(scope.books)), 0)
            matching = query.boolean_query([(occur.Must, matching), (occur.Must, books)])
        hits = self._searcher.search(matching, search.size, count=False).hits
        numbers = self._searcher.fast_field_values("number", [address for _, address in hits])
        return [(int(number or 0), score) for number, (score, _) in zip(numbers, hits, strict=True)]
