"""Plumbing that every layer shares: validation, arrays, type names and atomic writes."""
