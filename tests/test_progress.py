import logging

from sentscope import progress


def test_away_from_a_terminal_progress_is_whole_lines_of_the_log(caplog, capsys, monkeypatch):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0)
    monkeypatch.setattr(progress.log, "handlers", [caplog.handler])
    monkeypatch.setattr(progress.log, "propagate", False)
    with caplog.at_level(logging.INFO, progress.log.name):
        assert list(progress.progress("ab", "spelling")) == ["a", "b"]
    assert caplog.messages[-1].startswith("spelling: 100% 2/2")
    assert not capsys.readouterr().err
