"""The Explain page's pieces, one for each of its tabs."""
