"""The tables, panels and legends that show groups of models."""

from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure as Drawing
from matplotlib.lines import Line2D

from sentscope.report.blocks import Cell, Table
from sentscope.report.groups import Group, Spread, having
from sentscope.report.style import new_figure

LANGUAGE_MODEL_LOOK: dict[str, Any] = {"color": "black", "marker": "x", "linestyle": "--"}
_ROWS_SHOWN_UNFOLDED = 16


class Column(NamedTuple):
    title: str
    task: str
    metric: str
    digits: int = 1


def measure_table(caption: str, groups: list[Group], columns: list[Column]) -> Table:
    """One row per group. A column that no group has is left out."""
    columns = [column for column in columns if having(groups, column.task, column.metric)]
    rows: list[list[Cell | str]] = [
        [group.label, *(spread_cell(group.find(task, metric), digits) for _, task, metric, digits in columns)]
        for group in groups
    ]
    return Table(caption, ["Model", *(column.title for column in columns)], rows, len(rows) > _ROWS_SHOWN_UNFOLDED)


def spread_cell(spread: Spread | None, digits: int) -> Cell:
    return spread.cell(digits) if spread else Cell("–")


def corpus_panels(corpora: list[str]) -> tuple[Drawing, list[Axes]]:
    """One titled panel for each, two to a row."""
    drawing, panels = new_figure(min(2, len(corpora)), -(-len(corpora) // 2), height=3.6)
    for spare in panels[len(corpora) :]:
        spare.remove()
    for corpus, axes in zip(corpora, panels, strict=False):
        axes.set_title(corpus)
    return drawing, panels[: len(corpora)]


def add_legend(drawing: Drawing, looks: dict[str, dict[str, Any]], linestyle: str = "-") -> None:
    """Under the axes, which keep their height however many entries there are."""
    columns = 4 if max(map(len, looks)) < 28 else 2
    handles = [Line2D([], [], **{"linestyle": linestyle, "markersize": 5, **look}) for look in looks.values()]
    drawing.legend(handles, list(looks), loc="outside lower center", ncols=columns)
    drawing.set_figheight(drawing.get_figheight() + 0.2 * -(-len(looks) // columns))
