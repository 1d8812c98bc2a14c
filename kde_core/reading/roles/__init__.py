"""What each column means. Roles are proposed here, from names and values, and nothing downstream looks at either."""
