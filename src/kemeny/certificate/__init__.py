"""Proofs in the VIPR format: `certifying` writes them, and `checker` shares no code with it."""
