"""What users call: `solve`, `score` and `export`, and the results that they return."""
