"""The Anatomy page's figures and HTML."""
