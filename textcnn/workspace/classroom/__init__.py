"""A class on one server: who is in it, what they share, and their limits."""
