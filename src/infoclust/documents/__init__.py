"""From texts to named clusters. This file loads nothing, so that the command's help is quick."""

METHODS = ("best", "fast", "consensus", "kl", "generative", "gemini")
EMBEDDING_METHODS = ("best", "gemini")
