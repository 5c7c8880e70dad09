"""The problem as integer costs, with its reductions and constraints, and the protocol of a run."""
