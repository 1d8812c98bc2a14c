"""The fitted constants of the pieces. `python -m tests.training.fit_pieces` fits them again."""

# The gate: its intercept, and the weights of a rung's own signal, the next wider one's and the region's.
GATE_INTERCEPT = -14.7
GATE_OWN = 1.6
GATE_WIDER = 3.3
GATE_REGIONAL = 5.2
# Where points are few: a constant, and the weight of the signal three rungs wider.
GATE_SPARSE = 9.1
GATE_MUCH_WIDER = 3.4
# Prices in nats, and the temperatures at which scores become weights.
FREEDOM_PRICE = 2.2
EDGE_PRICE = 4.5
STEP_PRICE = 7.0
LOCAL_ALLOWANCE = 3.0
PIECE_TEMPERATURE = 4.0
JUMP_TEMPERATURE = 3.0
HALF_SHARE_PARAMETERS = 50.0
