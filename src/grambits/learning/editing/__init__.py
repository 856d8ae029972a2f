"""Take a user's grammar into the search, and give it back with its names and patterns."""
