"""From files to pages, learning units and relevance judgments."""

from hotter_rerank.sources.judgments import read_judgments
from hotter_rerank.sources.protocol import Leaf, Problem, Reader, Record, Report
from hotter_rerank.sources.reading import read_pages
from hotter_rerank.sources.units import Unit, read_units

__all__ = [
    "Leaf",
    "Problem",
    "Reader",
    "Record",
    "Report",
    "Unit",
    "read_judgments",
    "read_pages",
    "read_units",
]
