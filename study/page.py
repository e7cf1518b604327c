"""Filling in the page's template."""

from pathlib import Path

import jinja2

from study import audit, encoders, vaes
from study.summary import CORPORA, Summary


def render(summary: Summary) -> str:
    text = Path(__file__).with_name("results.md.jinja").read_text(encoding="utf-8")
    template = jinja2.Template(text, undefined=jinja2.StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    return template.render(summary=summary, corpora=CORPORA, audit=audit, encoders=encoders, vaes=vaes)
