"""Neural networks on a laptop: devices, packed layers, and the MiniLM and T5 forward passes."""

# The default sentence models. They are named here, where importing them does not load torch.
ENGLISH_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
