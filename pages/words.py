from textcnn.ui.models import require_trained_run
from textcnn.ui.words.page import show_word_vectors

show_word_vectors(require_trained_run())
