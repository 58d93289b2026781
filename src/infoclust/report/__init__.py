"""From plain data to one self-contained page. It knows nothing of how the clusters were found."""
