"""Local search: what `local` is, and where the exact methods get their incumbents."""
