"""Calibrated answers to the questions behind a curve: its peaks, a difference between groups, a response."""
