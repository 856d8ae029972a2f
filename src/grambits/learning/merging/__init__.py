"""The cautious learner: cut samples at their delimiters, and merge only what is clearly alike."""
