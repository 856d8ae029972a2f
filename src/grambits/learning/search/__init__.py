"""The search for rules over tokens."""
