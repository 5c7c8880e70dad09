"""Methods that prove their answer, given the time."""
