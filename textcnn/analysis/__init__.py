"""What a trained model has learnt, as plain data."""
