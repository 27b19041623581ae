"""The Data page's figures and HTML."""
