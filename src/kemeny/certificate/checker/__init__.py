"""All that a sceptic must trust: plain Python, which imports nothing else of this package.

`costs` counts what each pair costs, `text` reads the file, `program` checks that its integer
program is the ranking problem's, `steps` checks the reasoning, and `check` puts them together.
docs/certificates.md proves that this is enough.
"""
