"""Find the grammar in a text, and detect its format.

Do not add to these heuristics. A new ambiguity gets an error that names `--format`.
"""
