"""Take a user's grammar to the search as rules over its own tokens, and back."""
