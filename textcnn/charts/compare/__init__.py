"""The Compare page's figures and HTML."""
