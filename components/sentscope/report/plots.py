"""The two main curves as plain rows, for tools that draw their own plots. Seeds are averaged."""

from typing import Any

from sentscope.report.benefit_curves import read_curve, well_attested
from sentscope.report.blocks import Subject
from sentscope.report.groups import grouped
from sentscope.report.latent_use import DISTORTION, RATE, on_the_curve


def plot_rows(subjects: list[Subject]) -> dict[str, list[dict[str, Any]]]:
    groups = grouped(subjects)
    return {
        "word_benefit": [
            {"model": group.full_name, "position": int(position), "gain": point.gain.value}
            for group in groups
            for position, point in well_attested(read_curve(group, "from_start", "language_model")).items()
        ],
        "rate_distortion": [
            {"model": group.full_name, "rate": group[RATE].value, "distortion": group[DISTORTION].value}
            for group in on_the_curve(groups)
        ],
    }
