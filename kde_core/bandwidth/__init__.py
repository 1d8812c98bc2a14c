"""Ways to choose one width from the data: the paper's cost and its search, likelihoods, and plug-in rules."""
