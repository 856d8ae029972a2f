"""From sentences to their derivations, and from choices to sentences."""
