"""Read NLTK's grammar objects, their printed form, and its feature grammars."""
