"""Compute the examples of the two papers that this project builds on."""
