"""The Train page's figures and HTML."""
