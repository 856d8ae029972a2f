"""Read the grammars of the Fuzzing Book: `{"<start>": ["<digit><start>", "<digit>"], ...}`."""
