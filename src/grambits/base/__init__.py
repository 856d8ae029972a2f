"""What all other packages need, and what knows nothing of grammars."""
