"""Convert a user's grammar to the search's rules, add rules, and convert the result back."""
