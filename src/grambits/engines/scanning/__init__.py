"""Rule out the derivations that a grammar's lexer, or its lookarounds, would not allow."""
