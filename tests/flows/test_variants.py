"""Every kind of VAE, and outside encoders, through the Prefect route."""

import pytest

import sentscope
from workspaces import TINY, Workspace, trainings

EVERY_KIND = {
    "plain": [],
    "unigram": ["bow-max"],
    "autoencoder": ["lstm-last"],
    "pre_ae": ["lstm-last"],
    "pre_lm": ["lstm-mean"],
    "pre_uni": ["bow-max"],
    "frozen": ["bilstm-max", "letters"],
}
LETTERS = """
def count(texts):
    return [[text.count(letter) for letter in "aeiourst"] for text in texts]

def broken(texts):
    return count(texts)[1:]
"""


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    changes = {"encoders": {"letters": "py:letters:count"}, "vae.variants": EVERY_KIND, "vae.constraints": ["delta"]}
    changes["transfer.vaes"] = "*-pre_*"
    workspace = Workspace.make(tmp_path_factory.mktemp("variants") / "w", TINY | changes)
    (workspace.root / "letters.py").write_text(LETTERS)
    assert len(trainings(workspace.flow())) == 9  # the encoder, the language model and seven cells
    return workspace


def test_every_kind_is_analysed_and_every_encoder_audited(swept):
    analysed = {row["model"].split(" d=")[0] for row in swept.summary() if row["task"] == "word_benefit"}
    constrained = [
        "bow-max Uni",
        "lstm-last PreAE",
        "lstm-mean PreLM",
        "bow-max PreUni",
        "bilstm-max frozen",
        "letters frozen",
    ]
    assert analysed == {"lstm-last AE", *(f"{variant} δ-VAE λ=2" for variant in constrained)}
    assert {row["model"] for row in swept.summary() if row["task"].startswith("audit")} > {"bilstm-max", "letters"}
    assert swept.repro() == set()


def test_only_the_chosen_vaes_take_the_transfer_tasks(swept):
    scored = {row["model"] for row in swept.summary() if row["task"] == "demo-similarity" and " d=" in row["model"]}
    assert {name.split()[1] for name in scored} == {"PreAE", "PreLM", "PreUni"}


def test_a_vae_over_a_trained_encoder_finds_it_again(swept):
    model = sentscope.load(swept.root / "artifacts/models/demo-reviews-frozen-bilstm-max-delta-2-8-1")
    assert model.encode(["the soup was good"]).shape == (1, 8)


def test_a_new_lambda_reuses_the_parents_and_a_failure_stays_local(swept, tmp_path):
    workspace = swept.copy(tmp_path / "w")
    kinds = dict.fromkeys(EVERY_KIND, []) | {"autoencoder": ["lstm-last"], "pre_ae": ["lstm-last"]}  # noqa: RUF024
    workspace.change({"vae.lambdas": [2, 3], "vae.variants": kinds, "encoders.letters": "py:letters:broken"})
    output = workspace.run("sentscope", "run", fails=True)
    started = {line.removesuffix(": running") for line in output.splitlines() if line.endswith(": running")}
    assert trainings(started) == {"train_pre_ae@demo-reviews-pre_ae-lstm-last-delta-3-8-1"}
    assert "2 of the stages failed" in output
    assert "transfer_outside@letters: The encoder returned" in output
    assert (workspace.root / "artifacts/scores/analysis/demo-reviews-pre_ae-lstm-last-delta-3-8-1").exists()
