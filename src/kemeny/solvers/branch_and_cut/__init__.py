"""`auto`, our own branch and cut. docs/algorithm.md says why its bounds are true."""
