"""Grammars, trees and regular expressions, and what can be computed from them alone."""
