import pytest
import torch

from sentscope.data.batches import Batch
from sentscope.models.decoders import AdaptiveSoftmax, LSTMDecoder, UnigramDecoder

BATCH = Batch(torch.tensor([[2, 5000, 700, 3], [2, 9, 3, 0]]), torch.tensor([4, 3]))


@pytest.mark.parametrize("adaptive", [False, True])
@pytest.mark.parametrize("latent_size", [0, 3])
def test_teacher_forced_losses_equal_stepping_through_a_true_distribution(adaptive, latent_size):
    torch.manual_seed(0)
    decoder, z = LSTMDecoder(6000, 8, 16, latent_size, adaptive, dropout=0.5).eval(), torch.randn(2, latent_size)
    assert isinstance(decoder.output, AdaptiveSoftmax) == adaptive
    stepped, state = torch.zeros(2, 3), None
    for step in range(3):
        log_probabilities, state = decoder.step(BATCH.tokens[:, step], z, state)
        torch.testing.assert_close(log_probabilities.exp().sum(1), torch.ones(2))
        stepped[:, step] = -log_probabilities[[0, 1], BATCH.tokens[:, step + 1]]
    stepped[1, 2] = 0
    torch.testing.assert_close(decoder.token_losses(BATCH, z), stepped)


def test_the_unigram_decoder_ignores_order():
    decoder, z = UnigramDecoder(6000, 16, 3, dropout=0), torch.randn(1, 3).expand(2, 3)
    losses = decoder.token_losses(Batch(torch.tensor([[2, 7, 8, 3], [2, 8, 7, 3]]), torch.tensor([4, 4])), z)
    torch.testing.assert_close(losses[0], losses[1, [1, 0, 2]])
    assert decoder.token_losses(BATCH, z)[1, 2] == 0
