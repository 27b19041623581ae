"""Lessons: their files, data, experiments and measures."""
