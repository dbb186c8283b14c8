"""Benchmarks. `python -m bench --help` lists them and docs/benchmarks.md gives their method."""
