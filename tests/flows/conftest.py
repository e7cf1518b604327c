import logging

import pytest

from sentscope_flows.cli import main


@pytest.fixture
def command(capsys, monkeypatch):
    """Runs `sentscope WORDS` in this process, and returns what it printed."""
    for package in ("sentscope", "sentscope_flows"):
        for attribute in ("handlers", "propagate"):
            monkeypatch.setattr(logging.getLogger(package), attribute, getattr(logging.getLogger(package), attribute))

    def run(*words):
        main([str(word) for word in words])
        return capsys.readouterr().out

    return run
