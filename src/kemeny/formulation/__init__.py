"""The integer program, stated once as arrays. models/ has the same in mathematics."""
