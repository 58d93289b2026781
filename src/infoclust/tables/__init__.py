"""From a table of mixed columns to clusters that are described in the table's own terms."""

METHODS = ("k-means", "gemini", "sparse", "kauri")
