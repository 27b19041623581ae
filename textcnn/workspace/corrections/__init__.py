"""Finding wrong labels, correcting them, and training again."""
