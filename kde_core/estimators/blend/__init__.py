"""The blend: a local estimate and mixtures of normal curves, with and without jumps. docs/blend.md defines it."""
