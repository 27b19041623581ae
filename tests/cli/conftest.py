import json
import sys
from typing import NamedTuple

import pytest

from textcnn import cli


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def textcnn(monkeypatch, capfd):
    """Runs a command in this process, which spares importing torch again."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["textcnn", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit:
            cli.main()
        out, err = capfd.readouterr()
        code = exit.value.code
        return Outcome(1, out, err + code) if isinstance(code, str) else Outcome(code, out, err)

    return run


@pytest.fixture
def reviews_csv(reviews, tmp_path):
    lines = [f"{text},{reviews.labels(row)[0]}" for row, text in enumerate(reviews.texts)]
    path = tmp_path / "评论.csv"
    path.write_text("\n".join(["review,label", *lines]), encoding="utf-8")
    return path
