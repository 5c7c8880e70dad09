"""The problem as integer costs, its constraints and reductions, and its integer program.

The folder models/ at the root has the same program in mathematics.
"""
