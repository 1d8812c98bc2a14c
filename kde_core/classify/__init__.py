"""A classifier made of one joint density for each class."""
