from textcnn.ui.filters.page import show_filters
from textcnn.ui.models import require_trained_run

show_filters(require_trained_run())
