"""The user study of HOTTER's section 5.1 as a tool. See docs/judging.md."""

from hotter_rerank.research.judging.answers import read_sheets
from hotter_rerank.research.judging.key import read_key
from hotter_rerank.research.judging.pooling import pool
from hotter_rerank.research.judging.results import results_of, write_qrels
from hotter_rerank.research.judging.sheets import check_folder, write_sheets

__all__ = ["check_folder", "pool", "read_key", "read_sheets", "results_of", "write_qrels", "write_sheets"]
