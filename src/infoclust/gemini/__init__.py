"""GEMINI: clusters that keep information about the data, under a distance of your choice."""
