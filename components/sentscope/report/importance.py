"""The figure of one text's word importance."""

from pathlib import Path

import matplotlib

from sentscope.errors import SentscopeError
from sentscope.report.style import STYLE, new_figure

_FORMATS = (".png", ".svg", ".pdf")


def draw_importance(importance: list[tuple[str, float]], path: Path) -> None:
    if path.suffix.lower() not in _FORMATS:
        raise SentscopeError(f"A figure's name ends in {', '.join(_FORMATS)}; {path} does not.")
    tokens, shares = zip(*importance, strict=True)
    with matplotlib.rc_context(STYLE):
        figure, (axes,) = new_figure()
        axes.bar(range(len(tokens)), shares, zorder=2)
        axes.set_xticks(range(len(tokens)), tokens, rotation=45, ha="right")
        axes.set_ylabel("% of the vector's coordinates")
        figure.savefig(path, dpi=150)
