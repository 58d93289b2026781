"""From texts to rows of numbers: cleaning, language, words, embeddings and neighbours."""
