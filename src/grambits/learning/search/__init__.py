"""The search for a short grammar over a fixed set of terminals."""
