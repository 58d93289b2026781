"""Clustering by a question: `cluster_documents(texts, by=...)`.

`embedder` describes each document by a language model's `answers`, and `clustering` runs generative
clustering on those. In a large corpus a linear `student` stands in for the model. `recipe` joins
these steps, `checks` validates the arguments, and `doubts` warns when the model could not answer.
This file loads nothing.
"""

QUESTION_MODEL = "google/flan-t5-base"
