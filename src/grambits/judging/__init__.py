"""The commands that judge grammars: `compare`, `study`, `explain` and `check`."""
