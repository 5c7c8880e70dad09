"""The minimum feedback arc set problem, in time and memory that grow with the arcs."""
