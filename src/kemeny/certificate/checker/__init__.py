"""All that a sceptic must trust: plain Python, which imports nothing else of this package.

`costs` counts what each pair costs, `vipr` reads the file and checks its steps, and `check` checks
that its integer program is the ranking problem's. docs/certificates.md proves that this is enough.
"""
