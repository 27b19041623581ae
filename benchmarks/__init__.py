import textcnn  # noqa: F401  (before torch, as in the product: it says how threads wait)
