"""Which columns hold the text and the labels: as asked, or proposed from names and contents."""

from collections.abc import Sequence

from textcnn.data import column_names
from textcnn.data.contents import Contents
from textcnn.data.options import TieError, quoted
from textcnn.data.table import Table
from textcnn.messages import N_, UserError

_NAME_FACTOR = {-1: 0.1, 0: 1, 1: 3, 2: 6}
CLEAR_LEAD = 1.5


def find(table: Table, asked: Sequence[str]) -> tuple[str, ...]:
    """The columns with these names, in any letter case, or at these positions from 1."""
    known = {str(number): name for number, name in enumerate(table.columns, 1)}
    known |= {name.casefold(): name for name in table.columns} | {n: n for n in table.columns}
    found = []
    for name in asked:
        column = known.get(name) or known.get(" ".join(name.split()).casefold())
        if column is None:
            raise UserError(
                '{name} has no column "{column}". Its columns are: {columns}.',
                name=table.name,
                column=name,
                columns=quoted(table.columns),
            )
        found.append(column)
    return tuple(dict.fromkeys(found))


def text_columns(table: Table, asked: Sequence[str], label: Sequence[str] = ()) -> tuple[str, ...]:
    if asked:
        return find(table, asked)
    columns = {name: Contents(cells) for name, cells in table.sample().items() if name not in label}
    if not columns:
        raise UserError("{name} has no column left for the text.", name=table.name)

    def score(name: str) -> float:
        column = columns[name]
        looks = 1 if column.is_prose else 0.02 if column.is_numeric else 0.25
        variety = 0.5 if column.is_categorical else 1
        named = _NAME_FACTOR[column_names.text_rank(name)]
        return (column.length * column.filled + 0.1) * looks * variety * named

    best = max(columns, key=score)
    if len(columns) > 1 and columns[best].is_numeric and column_names.text_rank(best) < 1:
        raise UserError(
            "No column of {name} looks like text. Choose one of {columns} with --text.",
            name=table.name,
            columns=quoted(table.columns),
        )
    rivals = [
        name
        for name, column in columns.items()
        if name == best
        or (
            score(name) * CLEAR_LEAD > score(best)
            and column.is_prose
            and column_names.label_rank(name) <= 0
            and column.is_categorical <= columns[best].is_categorical
            and column.cells != columns[best].cells
        )
    ]
    if len(rivals) > 1:
        raise TieError(
            N_(
                "{name} has several columns that could be the text: {columns}. Choose one, or "
                "several to join, with --text."
            ),
            name=table.name,
            columns=quoted(rivals),
        ).between("text", rivals)
    return (best,)


def label_columns(table: Table, asked: Sequence[str], text: Sequence[str]) -> tuple[str, ...]:
    """One column, several 0/1 columns, or none when no column looks like labels."""
    if asked:
        found = find(table, asked)
        if both := [name for name in found if name in text]:
            raise UserError(
                'The column "{column}" cannot be both the text and the label. Choose another.',
                column=both[0],
            )
        return found
    sample = {name: cells for name, cells in table.sample().items() if name not in text}
    columns = {name: Contents(cells) for name, cells in sample.items()}
    ranks = {name: _rank(name, column, len(columns)) for name, column in columns.items()}
    best = max(ranks.values(), default=0)
    if best <= 0:
        return ()
    rivals = [name for name, rank in ranks.items() if rank == best]
    flags = [name for name, column in columns.items() if column.is_binary and ranks[name] > 0]
    if len(flags) > 1 and best < 5:
        others = [name for name in rivals if name not in flags]
        if not others or (len(flags) > 2 and best < 4):
            return tuple(flags)
    # A class's number beside its name is no tie: take the name.
    rivals.sort(key=lambda name: columns[name].is_numeric)
    first, *others = rivals
    if not others or (
        not columns[first].is_numeric
        and all(
            columns[name].is_numeric and _say_the_same(sample[first], sample[name])
            for name in others
        )
    ):
        return (first,)
    raise label_tie(table, [name for name in table.columns if name in rivals])


def are_flags(table: Table, names: Sequence[str]) -> bool:
    sample = table.sample()
    return all(name in sample and Contents(sample[name]).is_binary for name in names)


def label_tie(table: Table, rivals: list[str]) -> TieError:
    return TieError(
        N_(
            "{name} has several columns that could be the label: {columns}. Choose one with "
            "--label."
        ),
        name=table.name,
        columns=quoted(rivals),
    ).between("label", rivals)


def _rank(name: str, column: Contents, candidates: int) -> int:
    """5: called label; 4: called topic or the like; 3: values recur; 1, 2: for want of better."""
    named = column_names.label_rank(name)
    if named < 0 or not column.cells:
        return int(named > 0)
    if named == 2:
        return 5
    if column.is_binary or (column.is_categorical and (column.filled > 0.3 or named)):
        if len(column.counts) == 1:
            return 2 if named or column.is_binary else 1
        return 3 + named
    is_tiny = len(column.cells) < 6 and candidates == 1 and not column.is_prose
    return 2 if named else int(is_tiny)


def _say_the_same(one: list[str], other: list[str]) -> bool:
    return len(set(one)) == len(set(other)) == len(set(zip(one, other, strict=True)))
