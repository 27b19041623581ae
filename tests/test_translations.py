"""Run as a module, this lists the interface texts that have no translation."""

import ast
from string import Formatter

from textcnn import paths
from textcnn.messages import Message, UserError, language, translations

MARKERS = {"_", "N_", "Message", "UserError"}


def templates():
    """Each marked text, with a file that holds it."""
    sources = [paths.ROOT / "app.py", *paths.ROOT.glob("pages/*.py")]
    found = {}
    for path in [*sources, *paths.ROOT.glob("textcnn/**/*.py")]:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            marked = isinstance(node, ast.Call) and getattr(node.func, "id", None) in MARKERS
            if marked and node.args and isinstance(node.args[0], ast.Constant):
                found[node.args[0].value] = path.relative_to(paths.ROOT)
    return found


def missing():
    return {text: path for text, path in templates().items() if not translations("zh").get(text)}


def fields(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name}


def test_every_marked_text_is_translated():
    assert missing() == {}


def test_no_translation_is_left_over():
    assert translations("zh").keys() - templates().keys() == set()


def test_a_translation_has_the_fields_of_its_original():
    for english, chinese in translations("zh").items():
        assert fields(chinese) == fields(english), english


def test_a_stored_error_is_shown_in_the_readers_language():
    stored = UserError("Choose between 1 and {most} filter widths.", most=8).message.to_json()
    token = language.set("zh")
    shown = str(Message.from_json(stored))
    language.reset(token)
    assert shown == "请选择 1 到 8 种卷积核宽度。"
    assert str(Message.from_json(stored)) == "Choose between 1 and 8 filter widths."


if __name__ == "__main__":
    for text, path in missing().items():
        print(f"{path}: {text!r}")
