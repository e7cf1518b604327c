"""Bounded fields for the dataclasses behind params.yaml. The pipeline's validator enforces the bounds."""

from dataclasses import field
from typing import Any


def at_least(bound: float, *, default: Any) -> Any:
    return field(default=default, metadata={"ge": bound})


def positive(*, default: Any) -> Any:
    return field(default=default, metadata={"gt": 0})


def share(*, default: Any) -> Any:
    return field(default=default, metadata={"ge": 0, "lt": 1})
