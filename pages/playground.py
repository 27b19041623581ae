from textcnn.ui.models import require_trained_run
from textcnn.ui.playground.page import introduce, live_answer

classifier = require_trained_run()
introduce(classifier)
live_answer(classifier)
