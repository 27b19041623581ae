from textcnn.ui.compare.page import show_compare
from textcnn.ui.language import fragment

fragment(show_compare)()
