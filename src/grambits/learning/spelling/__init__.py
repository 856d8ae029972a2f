"""Cut text into tokens before the search, and give them patterns after it."""
