from textcnn.ui.lessons.page import choose_lesson, show_lesson

show_lesson(choose_lesson())
