"""Solve under constraints, and for other objectives than the distance.

Required pairs become costs (charges.py). All else becomes rows of an ordering model (search.py).
"""
