"""The Evaluate page's figures and HTML."""
