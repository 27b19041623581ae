"""Results in, Plotly figures and HTML out. Pure functions."""
