"""Stored data sets and runs, the queue and its worker."""
