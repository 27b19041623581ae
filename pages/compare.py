from textcnn.ui.compare.page import show_compare

show_compare()
