"""Find the derivations of sentences, and generate sentences from a grammar."""
