"""Quicker ways to the plain training step, on the network's own parameters."""
