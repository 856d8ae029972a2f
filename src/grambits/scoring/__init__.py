"""The length of the message: the grammar, its choices and the escapes."""
