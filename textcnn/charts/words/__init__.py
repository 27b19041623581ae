"""The Words page's figures and HTML."""
