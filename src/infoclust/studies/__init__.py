"""What the reproductions share: resumable experiments, tables, verdicts and stored scores."""
