"""Methods that search for a good ranking, and borrow nothing from the exact ones."""
