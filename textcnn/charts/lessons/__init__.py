"""The Lessons page's figures and HTML."""
