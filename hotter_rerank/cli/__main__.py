"""`python -m hotter_rerank.cli` is `hotter`."""

from hotter_rerank.cli import main

main()
