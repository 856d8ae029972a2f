"""The parsers. They work on numbered symbols with costs, and on sentences of integers."""
