"""Learn from an oracle: what to ask it, and what its answers teach."""
