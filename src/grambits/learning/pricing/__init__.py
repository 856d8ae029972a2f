"""The objective of the search, compiled, so that a move is priced by what it changes."""
