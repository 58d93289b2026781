"""KL clustering: keep as much information as possible about the columns of a count matrix."""
