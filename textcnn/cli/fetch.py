"""`textcnn fetch` and `textcnn install-gensim`"""

from typing import Annotated

from typer import Argument

from textcnn import paths
from textcnn.cli.output import note, print_table


def fetch(
    names: Annotated[
        list[str] | None,
        Argument(metavar="[NAME]...", help='Names from the list, or "data" for all data sets.'),
    ] = None,
) -> None:
    """Download public data sets, word vectors and teachers into TEXTCNN_DATA, or list them."""
    from rich.console import Console
    from rich.progress import DownloadColumn, Progress

    from textcnn.data import catalogue as data
    from textcnn.vectors import catalogue as vectors

    if not names:
        rows = [
            (name, "data", sum(file.size for file in entry.files), data.is_present(name))
            for name, entry in data.CATALOGUE.items()
        ]
        rows += [
            (e.name, "vectors", e.size, vectors.is_present(e.name)) for e in vectors.available()
        ]
        print_table(
            ["name", "kind", "size", "here"],
            [
                (name, kind, f"{size / 1e6:.1f} MB", "yes" if here else "no")
                for name, kind, size, here in rows
            ],
        )
        return

    wanted = [each for name in names for each in (data.CATALOGUE if name == "data" else [name])]
    columns = *Progress.get_default_columns(), DownloadColumn()
    with Progress(*columns, console=Console(stderr=True)) as bars:
        for name in wanted:
            bar = bars.add_task(name, total=None)

            def advance(done: int, total: int, bar: int = bar) -> None:
                bars.update(bar, completed=done, total=total)  # type: ignore[arg-type]

            (data.fetch if name in data.CATALOGUE else vectors.fetch)(name, advance)
            bars.remove_task(bar)
    note(f"{', '.join(wanted)}: in {paths.data_folder()}")


def install_gensim() -> None:
    """Download gensim and compile it for this Python. Only word2vec on your own texts needs it."""
    from textcnn.vectors import gensim_build

    if not gensim_build.is_installed():
        note("Compiling gensim, which takes about a minute.")
        gensim_build.install()
    note("gensim is installed.")
