"""Estimates of unit area, and the methods that choose their widths."""
