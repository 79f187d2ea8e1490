"""Tables on a terminal; tab-separated lines when piped."""

import sys
from collections.abc import Sequence

from mdmem.cli.terminal import has_colour, safe_line

_MOST_LAID_OUT = 1000  # rich takes about a millisecond a row


def print_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """The last column takes the room that is left."""
    cells = [[safe_line(cell) for cell in row] for row in rows]
    if not sys.stdout.isatty() or len(rows) > _MOST_LAID_OUT:
        for row in cells:
            print("\t".join(row))
        return
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console(color_system="auto" if has_colour(sys.stdout) else None)
    table = Table(box=None, header_style="dim", pad_edge=False, expand=True)
    table.add_column(headings[0], style="cyan", overflow="fold", max_width=console.width // 3)
    for heading in headings[1:-1]:
        table.add_column(heading, no_wrap=True, max_width=16)
    table.add_column(headings[-1], ratio=1, overflow="fold")
    for row in cells:
        table.add_row(*map(Text, row))
    console.print(table)
