"""The Playground page's figures and HTML."""
