"""The Explain page's figures and HTML."""
