"""The methods of `cluster_documents`, apart from it so that the command's help loads quickly."""

METHODS = ("best", "fast", "consensus", "kl", "generative", "gemini")
