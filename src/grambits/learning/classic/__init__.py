"""The inference engines that Smith et al. (1994) cite. Each learns from the distinct sentences."""
