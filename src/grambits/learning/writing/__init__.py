"""Turn rules over terminals into a grammar over text, with patterns, white space and names."""
