"""Texts -> tokens, each with its place in the text as typed."""
