"""Neural networks on a laptop: devices, packed layers, and the MiniLM and T5 forward passes."""
