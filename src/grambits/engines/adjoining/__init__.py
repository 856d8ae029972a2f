"""Parse with a tree-adjoining grammar, exactly and in time O(n⁶) at worst."""
