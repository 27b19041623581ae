from textcnn.ui.evaluate.tabs import show_tabs
from textcnn.ui.models import require_trained_run
from textcnn.ui.run_warning import show_run_warning

classifier = require_trained_run()
show_run_warning(classifier.run)
show_tabs(classifier)
