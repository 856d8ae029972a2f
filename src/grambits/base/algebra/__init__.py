"""Graphs, semirings and equations. Nothing here knows what a grammar is."""
