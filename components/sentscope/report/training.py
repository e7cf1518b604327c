"""The training curves."""

from typing import Any

from sentscope.report.blocks import Figure, Section, Subject
from sentscope.report.style import COLOURS, new_figure
from sentscope.results import HISTORY_FILE
from sentscope.storage import read_json


def training_section(subjects: list[Subject]) -> Section:
    encoders = [subject for subject in subjects if subject.card.family == "nli"]
    decoders = [subject for subject in subjects if subject.card.family in ("vae", "lm")]
    figures = [
        _curves("training-nli", "The encoders trained on pairs", encoders, ["train_loss", "validation_accuracy"]),
        _curves(
            "training-vae",
            "The VAEs and language models, in nats per text",
            decoders,
            ["train_loss", "validation_reconstruction", "validation_kl"],
        ),
    ]
    return Section("Training", [figure for figure in figures if figure])


def training_rows(subjects: list[Subject]) -> list[dict[str, Any]]:
    return [
        {"model": subject.card.name, "epoch": entry["epoch"], "train_loss": entry["train_loss"]}
        for subject in subjects
        for entry in _history(subject)
        if "train_loss" in entry
    ]


def _history(subject: Subject) -> list[dict[str, float]]:
    trained = subject.card.family in ("nli", "vae", "lm")
    return read_json(subject.folders["model"] / HISTORY_FILE) if trained else []


def _curves(name: str, caption: str, subjects: list[Subject], metrics: list[str]) -> Figure | None:
    if not subjects:
        return None
    figure, panels = new_figure(len(metrics), height=3.4)
    for subject in subjects:
        history = _history(subject)
        for panel, metric in zip(panels, metrics, strict=True):
            points = [(entry["epoch"], entry[metric]) for entry in history if metric in entry]
            marker = "." if metric.startswith("validation") else ""
            panel.plot(*zip(*points, strict=True), marker=marker, linewidth=1.2, label=subject.card.name)
            panel.set(xlabel="epoch", title=metric.replace("_", " ").replace(" kl", " KL"))
    if len(subjects) <= len(COLOURS):  # past that the colours repeat; MLflow names every curve
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return Figure(
        name,
        f"{caption}, epoch by epoch. Each model is kept at its best epoch on the validation split.",
        figure,
        [subject.card.name for subject in subjects],
    )
