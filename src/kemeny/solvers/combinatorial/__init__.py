"""Exact methods that need no linear program."""
