import pytest
import torch

from sentscope.training.checkpoints import Journal, Progress


@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.99])
def test_a_checkpoint_that_was_cut_short_is_not_used(tmp_path, kept):
    model, journal = torch.nn.Linear(8, 8), Journal(None, tmp_path / "checkpoint.pt")
    optimizer = torch.optim.SGD(model.parameters())
    journal.save(Progress(step=7), model, optimizer)
    assert journal.resume(model, optimizer).step == 7
    content = journal.checkpoint.read_bytes()
    journal.checkpoint.write_bytes(content[: int(len(content) * kept)])
    assert journal.resume(model, optimizer).step == 0
