"""Each method beside its peer. Run with `make bench`; docs/results.md explains the tables."""
