"""Regular expressions, and their minimal automata over characters."""
