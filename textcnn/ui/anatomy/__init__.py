"""The Anatomy page: one sentence, layer by layer."""
