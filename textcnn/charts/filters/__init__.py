"""The Filters page's figures and HTML."""
