"""Compiled loops. Each takes only arrays and scalars, and writes into arrays that it is given."""
