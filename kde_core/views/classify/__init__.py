"""The Classify view."""
