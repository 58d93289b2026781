"""Generative clustering: keep information about the texts a language model would write.

`clustering` and `weights` are the method; `scorer` gets its log-probabilities, choosing
`queries` and perhaps using `landmarks`. The other modules run the language model.
"""
