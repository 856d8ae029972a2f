"""The writers, and the rewritings that other tools need."""
