from textcnn.ui.anatomy.page import live_anatomy
from textcnn.ui.models import require_trained_run

live_anatomy(require_trained_run())
