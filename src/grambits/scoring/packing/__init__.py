"""Write the scored message as a real file, and read the grammar and the corpus back from it."""
