"""Streamlit pieces that pages share. docs/pages.md shows how to use them."""
