"""PCFGs with latent annotations: each label has hidden states, which are learned from trees."""
