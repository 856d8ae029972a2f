"""From rules over tokens to a grammar over text, written as a person would write it."""
