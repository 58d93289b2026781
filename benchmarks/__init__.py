"""Each method beside its peer. Run with `make bench`; docs/benchmarks.md explains the tables."""
