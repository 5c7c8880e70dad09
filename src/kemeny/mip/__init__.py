"""The integer program: its relaxation, separation, cuts and tree, and the solver libraries."""
