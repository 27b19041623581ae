from textcnn.ui.language import fragment
from textcnn.ui.lessons.page import choose_lesson, show_lesson

fragment(lambda: show_lesson(choose_lesson()))()
