"""Clustering by a question: `cluster_documents(texts, by=...)`.

`embedder` describes each document by a language model's `answers`, and `clustering` runs generative
clustering on those. In a large corpus a `student` stands in for the model. `recipe` joins them, and
`checks` says when the model could not answer. This file loads nothing.
"""

QUESTION_MODEL = "google/flan-t5-base"
