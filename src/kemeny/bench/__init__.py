"""`kemeny bench` and `kemeny compare`: hold methods against the optimum, and each other."""
