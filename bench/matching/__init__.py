"""Scores the matcher on pairs of graphs whose answer keys come from the compilers that made them.

Each `make_*` module runs in its framework's own Python, and writes one folder for each pair.
docs/benchmarks.md has the method.
"""
