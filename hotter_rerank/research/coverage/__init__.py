"""Which books cover which learning units. See docs/coverage.md."""

from hotter_rerank.research.coverage.assessment import assess_coverage
from hotter_rerank.research.coverage.export import report_files, write_report
from hotter_rerank.research.coverage.results import Coverage, Finding

__all__ = ["Coverage", "Finding", "assess_coverage", "report_files", "write_report"]
