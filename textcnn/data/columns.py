"""Which columns hold the text, the labels and the split. Where several could, the user is asked."""

import re
from collections.abc import Collection, Sequence

from textcnn.data import column_names, places
from textcnn.data.contents import Contents
from textcnn.data.options import Answer, Question, ReadOptions, quoted
from textcnn.data.places import Place
from textcnn.data.table import Table
from textcnn.messages import Message, UserError

FILE_NAME = "file name"  # as the label: each file is one class
MOST_ANSWERS = 12
_SENTENCE_BYTES = 20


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


def named_alike(table: Table, names: Sequence[str]) -> tuple[str, ...]:
    """The table's columns with all these names of another table's; none if it lacks one."""
    own = {name.casefold() for name in table.columns}
    return find(table, names) if own >= {name.casefold() for name in names} else ()


def has_texts(table: Table) -> bool:
    return any(column.is_prose and not column.is_categorical for column in table.contents.values())


def text_columns(
    table: Table, asked: Sequence[str], taken: Collection[str] = (), like: Sequence[str] = ()
) -> tuple[str, ...]:
    """`taken` are the columns with another job, and `like` those that held the text elsewhere."""
    if asked:
        return find(table, asked)
    columns = {name: each for name, each in table.contents.items() if name not in taken}
    if not columns:
        raise UserError("{name} has no column left for the text.", name=table.name)
    same = named_alike(table, like)
    # Where the names are made up, "column 2" may be anything.
    if same and (table.header is not False or all(table.contents[n].is_prose for n in same)):
        return same
    rivals = list(columns) if len(columns) == 1 else _possible_texts(columns)
    if not rivals:
        asked_for = Message("No column of {name} looks like text. Which is it?", name=table.name)
        raise _question(asked_for, "text", table, list(columns))
    fullest = max(columns[name].filled for name in rivals)
    ranks = {n: column_names.text_rank(n) for n in rivals if columns[n].filled >= 0.8 * fullest}
    named = [name for name, rank in ranks.items() if rank == max(*ranks.values(), 1)]
    if len(rivals) == 1 or len(named) == 1:
        return (rivals[0] if len(rivals) == 1 else named[0],)
    asked_for = Message(
        "{name} has several columns that could be the text: {columns}. Which is it?",
        name=table.name,
        columns=quoted(rivals),
    )
    joined = Answer(Message("All of them, joined"), tuple(rivals))
    raise _question(asked_for, "text", table, rivals, joined)


def _possible_texts(columns: dict[str, Contents]) -> list[str]:
    """The columns of the best kind there is. Numbers, dates, ids and user names are of none."""
    ranks = {name: column_names.text_rank(name) for name in columns}
    usable = {name: each for name, each in columns.items() if ranks[name] >= 0 and each.cells}
    worded = {name: each for name, each in usable.items() if not each.is_numeric}
    varied = [name for name, each in worded.items() if not each.is_categorical]
    kinds = (
        [name for name in varied if worded[name].is_prose or ranks[name] == 2],
        [name for name, each in worded.items() if ranks[name] == 2 and each.is_prose],
        [name for name, each in worded.items() if each.is_prose or name in varied],
        [name for name in columns if ranks[name] == 2],
    )
    names = next(filter(None, kinds), [])
    # Beside sentences, a column of two or three words is a detail, such as a town.
    least = min(_SENTENCE_BYTES, max((columns[name].length for name in names), default=0) / 2)
    long = [name for name in names if columns[name].length >= least or ranks[name] == 2]
    return list({tuple(columns[name].cells): name for name in reversed(long)}.values())[::-1]


def label_columns(table: Table, taken: Collection[str], or_file_name: bool) -> tuple[str, ...]:
    """One column, several 0/1 columns, or none when no column looks like labels."""
    columns = {name: each for name, each in table.contents.items() if name not in taken}
    ranks = {name: _rank(name, column, len(columns)) for name, column in columns.items()}
    best = max(ranks.values(), default=0)
    if best <= 0:
        return ()
    rivals = [name for name, rank in ranks.items() if rank == best]
    flags = [name for name in columns if columns[name].is_binary and ranks[name] > 0]
    if len(rivals) > 1 and best > 3:
        flags = [name for name in flags if name in rivals]
    if len(flags) > 1 and best < 5 and set(rivals) <= set(flags):
        # 1/0 beside true/false may as well be a label and a mere detail.
        if len(rivals) > 1 and len({columns[name].is_numeric for name in flags}) == 1:
            return tuple(flags)
        rivals = flags
    # A class's number beside its name is no tie: take the name.
    first, *others = sorted(rivals, key=lambda name: columns[name].is_numeric)
    if not columns[first].is_numeric and all(
        columns[name].is_numeric and _say_the_same(table.sample[first], table.sample[name])
        for name in others
    ):
        rivals = [first]
    # In one file per class, a column that is named like no label may be a detail such as a shop.
    may_be_detail = table.header is not False and best < 4 and len(columns[first].counts) > 1
    or_file_name &= may_be_detail or len(rivals) > 1
    if len(rivals) == 1 and not or_file_name:
        return (first,)
    more = [Answer(Message("file name"), (FILE_NAME,))] * or_file_name
    together = flags if len(flags) > 1 else rivals
    if len(together) > 1 and go_together(table, together):
        more.append(Answer(Message("Several labels per text"), tuple(together), quoted(together)))
    asked = Message(
        "{name} has several columns that could be the label: {columns}. Which is it?",
        name=table.name,
        columns=quoted([FILE_NAME] * or_file_name + rivals),
    )
    raise _question(asked, "label", table, rivals, *more)


def go_together(table: Table, names: Sequence[str]) -> bool:
    """Whether they could give a text several labels: as 0/1 columns, or as label1 and label2."""
    if not set(names) <= set(table.columns):
        return False
    columns = [table.contents[name] for name in names]
    are_numbered = table.header is not False and len({re.sub(r"\d", "", n) for n in names}) == 1
    return are_numbered or all(
        each.is_binary if columns[0].is_binary else each.counts.keys() & columns[0].counts
        for each in columns
    )


def label_question(asked: Message, table: Table, taken: Collection[str]) -> UserError:
    others = [name for name in table.columns if name not in taken]
    if not others:
        return UserError(asked.template, **asked.values)
    return _question(asked, "label", table, others)


def split_column(table: Table, options: ReadOptions) -> str | None:
    """The column, if there is one, that says train, dev or test for each row."""
    if options.other_parts == places.NO_SPLITS:
        return None
    asked = find(table, [name for name in options.text + options.label if name != FILE_NAME])
    for name, column in table.contents.items():
        if name in asked or column.length > _SENTENCE_BYTES or column_names.label_rank(name) == 2:
            continue
        naming = sum(count for cell, count in column.counts.items() if places.named_in(cell))
        if name.casefold() == "split" and naming:
            return name
        if 2 * naming > len(column.cells) and len(column.counts) <= MOST_ANSWERS:
            stated = set(places.stated(table.cells[name].unique().to_pylist()))
            if Place.TRAIN in stated and stated & {Place.DEV, Place.TEST}:
                return name
    return None


def _question(
    asked: Message, option: str, table: Table, names: list[str], *more: Answer
) -> Question:
    def example(name: str) -> str:
        return " · ".join(list(dict.fromkeys(table.contents[name].cells))[:5])

    answers = [Answer(name, (name,), example(name)) for name in names[:MOST_ANSWERS]]
    return Question(asked, option, [*answers, *more])


def _rank(name: str, column: Contents, candidates: int) -> int:
    """5: called label; 4: called topic or the like; 3: values recur; 1, 2: for want of better."""
    named = column_names.label_rank(name)
    if named < 0 or not column.cells or (column.is_date and not named):
        return int(named > 0)
    if named == 2:
        return 5
    if column.is_binary or (column.is_categorical and (column.filled > 0.3 or named)):
        if len(column.counts) == 1 and not (column.is_binary and column.filled < 1):
            return 2 if named or column.is_binary else 1
        return 3 + named
    is_tiny = len(column.cells) < 6 and candidates == 1 and not column.is_prose
    return 2 if named else int(is_tiny)


def _say_the_same(one: list[str], other: list[str]) -> bool:
    return len(set(one)) == len(set(other)) == len(set(zip(one, other, strict=True)))
