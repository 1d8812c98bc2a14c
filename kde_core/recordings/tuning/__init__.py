"""The firing rate against a sampled covariate: tuning curves, place fields, and their test."""
