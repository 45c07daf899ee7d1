"""The shape of the demo's tables."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Topic:
    """A table of related words, sentences about them, and the analogies that follow.

    `table` has a header, then a row a line from the most to the least talked about. "-" marks
    a missing cell, commas part the choices in one, and "_" is a space. In `templates`, {column}
    is that cell of one row, {other_column} that of another row, and any other name is a filler.
    `categories` maps an analogy category to its two columns.
    """

    table: str
    templates: str
    categories: dict[str, tuple[str, str]]

    def rows(self) -> list[dict[str, list[str]]]:
        """Each row's choices by column, without the missing cells."""
        header, *lines = (line.split() for line in self.table.strip().splitlines())
        return [
            {
                name: cell.replace("_", " ").split(",")
                for name, cell in zip(header, line, strict=True)
                if cell != "-"
            }
            for line in lines
        ]

    def sentences(self) -> list[str]:
        return [line.strip() for line in self.templates.strip().splitlines()]
