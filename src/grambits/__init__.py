"""Read and write grammar files.

`loading` picks a reader. Each reader turns a file into a `Source`, the grammar as its author wrote
it, which `grambits.grammar.source` expands to plain rules. `exporting` picks a writer.
"""

import lazy_loader

# The names are in __init__.pyi. Each is imported on first use, so that commands start quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
