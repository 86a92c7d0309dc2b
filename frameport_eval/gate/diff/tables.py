"""How `diff` cuts a long table short."""

from collections.abc import Iterator

from frameport_eval.core.output.blocks import Line, Styled, Table
from frameport_eval.core.wording import count


def limited(table: Table, limit: int) -> Iterator[Table | Line]:
    """Yield a table with its first `limit` rows, and a line that counts the rest."""
    yield table._replace(rows=table.rows[:limit])
    if len(table.rows) > limit:
        more = count(len(table.rows) - limit, "more row")
        yield Line(Styled(f"{more}: see verbose=1 or diff.json.", "dim"))
