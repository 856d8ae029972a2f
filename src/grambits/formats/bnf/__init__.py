"""Read BNF and EBNF: `dialects` detects the dialect, `rewriting` unifies it, `reader` parses it."""
