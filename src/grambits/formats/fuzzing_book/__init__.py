"""The reader of the Fuzzing Book's grammars."""
