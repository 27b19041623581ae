"""The Train page's view of a run from inside."""
