"""What the data support: running the tests, and their results in words, tables and records."""
