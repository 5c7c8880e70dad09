"""Integer programming for rankings. docs/algorithm.md explains each part.

- Programs: `rows` and `formulation`; with side constraints `ordering_model`, `presolve`,
  `side_constraints` and `completion`.
- Branch and cut: `relaxation`, `separation`, `cycle_separation`, `cuts`, `fixing`, `root_node`,
  `tree_search` and `incumbent`.
- Other solvers: `backends`, driven by `row_generation`; `levels`; and `export` for model files.
- `model_search` combines branch and cut with a back end, for models with side constraints.
"""
