"""The integer program on other people's solvers."""
