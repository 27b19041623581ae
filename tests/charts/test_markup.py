from html.parser import HTMLParser

import pytest

from textcnn.charts import theme, views
from textcnn.charts.markup import tag
from textcnn.text.tokenizer import Token

TYPED = '<img src="x" onerror=\'y\'> & "so on"'


class Read(HTMLParser):
    """The text and the elements of some HTML, as a browser would see them."""

    def __init__(self, html):
        super().__init__()
        self.text, self.elements = "", []
        self.feed(html)
        self.close()

    def handle_starttag(self, name, attributes):
        self.elements.append((name, dict(attributes)))

    def handle_data(self, text):
        self.text += text


def test_text_is_escaped_once_however_deeply_it_is_nested():
    read = Read(tag("p", [tag("b", TYPED, title=TYPED), None, TYPED]))
    assert read.text == TYPED * 2
    assert read.elements == [("p", {}), ("b", {"title": TYPED})]


def test_words_are_coloured_on_the_characters_as_typed():
    tokens = [Token("not", 1, 4), Token("1", 6, 7), Token("2", 6, 7), Token("zzz", 11, 14)]
    text = " NOT  ½ <b>zzz!"
    read = Read(views.coloured_words(text, tokens, [-2, 1, 0, 0], known=[True, True, True, False]))
    assert read.text == text
    against, half, _, unknown = (attributes for _, attributes in read.elements[1:])
    assert against["style"] == "background:rgba(230,126,23,0.620)"
    assert half["style"] == "background:rgba(47,127,224,0.310)"
    assert unknown["class"] == "lab-word unknown"


def test_a_few_classes_keep_their_order_and_many_are_sorted():
    assert Read(views.probability_bars(["a", "b"], [0.25, 0.75])).text == "a25.0%b75.0%"
    many = views.probability_bars(["a", "b", "c"], [0.0001, 0.9999, 0], most=2)
    assert Read(many).text == "b>99.9%a<0.1%c<0.1%"


@pytest.mark.parametrize(
    ("text", "start", "end", "shown"),
    [
        ("one two three four five", 8, 13, "…two three four…"),
        ("one two", 0, 3, "one two"),
        ("一二三四五六七八九十一二三四五六", 7, 9, "…二三四五六七八九十一二三四五…"),
    ],
)
def test_context_is_cut_between_words(text, start, end, shown):
    assert Read(views.phrase_in_context(text, start, end, context=6)).text == shown


def test_77_classes_have_77_colours():
    assert len({theme.class_colour(index) for index in range(77)}) == 77


@pytest.mark.parametrize(
    "classes",
    [
        ["好评", "差评"],
        ["中评", "好评", "差评"],
        ["Irrelevant", "Negative", "Neutral", "Positive"],
    ],
)
def test_praise_and_blame_have_one_colour_in_any_language_and_order(classes):
    colours = {name.lower(): theme.class_colour(at, classes) for at, name in enumerate(classes)}
    english = [theme.class_colour(at, ["negative", "positive"]) for at in (0, 1)]
    names = ("差评", "好评") if "好评" in classes else ("negative", "positive")
    assert [colours[name] for name in names] == english
    assert len(set(colours.values())) == len(classes)
