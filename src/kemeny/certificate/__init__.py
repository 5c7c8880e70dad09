"""Proofs in the VIPR format: `writer` makes them, and `checker` trusts nothing of it."""
