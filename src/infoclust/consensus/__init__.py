"""Consensus pseudo-supervision: a network learns from the documents on which clusterings agree."""
