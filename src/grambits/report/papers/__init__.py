"""The examples of the two papers, computed."""
