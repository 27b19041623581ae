"""The training loop and the optimizers."""
