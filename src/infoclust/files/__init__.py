"""The user's own files: reading them as tables, finding their texts, and writing them back."""
