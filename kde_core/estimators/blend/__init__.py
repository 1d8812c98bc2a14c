"""The blend: kernel estimates and mixtures, weighed by a trained network. docs/blend.md describes it."""
