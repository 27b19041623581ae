"""Files -> Dataset, its splits, and the catalogue of public data sets."""
