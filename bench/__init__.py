"""Benchmarks. `python -m bench --help` lists them and bench/README.md gives their method."""
