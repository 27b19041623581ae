"""Quicker ways to the network's answers. Each is checked against network.py before use."""
