"""Write a grammar in other formats.

`native`, `lark`, `fuzzing_book` and `top_down` write text. `ignored_text`, `word_tokens` and
`left_recursion` first rewrite the rules, for tools that lack one of those features.
"""
