"""`Model`: a ranking problem with the user's own constraints and objective."""
