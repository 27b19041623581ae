"""A small, quick recipe that stays as it is when the default is tuned."""

SMALL = {
    "dim": 16, "widths": (1, 2, 3), "filters": 8, "epochs": 8, "learning_rate": 0.01,
    "vector_rate": 1, "fine_tuning": 1, "adversarial": 0, "dropout": 0.5, "word_dropout": 0.15,
    "prior_start": False, "averaging": 0.99, "least_steps": 0, "unit": "words", "device": "cpu",
    "spelling_start": False,
}  # fmt: skip
