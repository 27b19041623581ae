"""The `textcnn` command. Each command imports its heavy libraries itself, so --help is instant."""

import sys

import typer

from textcnn.cli import app, data, evaluate, export, fetch, inspect, predict, share, study, train
from textcnn.cli.output import plain_words
from textcnn.messages import UserError

commands = typer.Typer(
    help="Train a TextCNN on English or Chinese text, and look inside it.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
commands.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(
    app.app
)
commands.command()(data.data)
commands.command()(train.train)
commands.command()(predict.predict)
commands.command()(inspect.explain)
commands.command()(inspect.filters)
commands.command()(evaluate.evaluate)
commands.command()(export.export)
commands.command()(study.study)
commands.command()(fetch.fetch)
commands.command()(fetch.install_gensim)
commands.command()(share.share)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        # Otherwise Windows would have $HOME and * expanded inside the texts to predict.
        commands(prog_name="textcnn", windows_expand_args=False)
    except (UserError, OSError) as error:
        sys.exit(f"Error: {plain_words(error)}")
