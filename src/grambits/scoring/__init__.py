"""The score: the length in bits of a message that sends a grammar, and a corpus by means of it."""
