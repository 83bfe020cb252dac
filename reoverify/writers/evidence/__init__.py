"""A counterexample, witness or run as a file."""
