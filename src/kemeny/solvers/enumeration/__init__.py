"""List all the optima, and find what they share."""
