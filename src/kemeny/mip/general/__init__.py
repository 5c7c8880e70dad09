"""Branch and cut on a program with further rows and variables."""
