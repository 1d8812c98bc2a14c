"""The blend of data with more detail than the network's nodes hold: smooth pieces between edges and steps."""
