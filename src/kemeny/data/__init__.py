"""Rankings and profiles, the weights on their items, and tallies of their pairs."""
