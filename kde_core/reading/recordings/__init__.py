"""Sorted recordings. Each kind of file gives its `Holdings`, and `assembly` puts those of all files on one clock."""
