"""Small encoders and task folders for the evaluation tests."""

import zlib

import numpy as np


def word_vector(word, dim):
    return np.random.default_rng(zlib.crc32(word.encode())).normal(size=dim)


class BagOfWords:
    """The sum of a fixed random vector for each word. It keeps every text that it was given."""

    def __init__(self, dim=24):
        self.dim, self.given, self.vectors = dim, [], {}

    def encode(self, texts):
        self.given += texts
        for word in {word for text in texts for word in text.split()} - self.vectors.keys():
            self.vectors[word] = word_vector(word, self.dim)
        sums = [sum((self.vectors[word] for word in text.split()), np.zeros(self.dim)) for text in texts]
        return np.array(sums, np.float32) / 3


def write_files(root, files):
    """Lines of text by path, under SentEval's downstream folder."""
    for path, lines in files.items():
        file = root / "downstream" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return root


def sts13_files(pairs_by_subset):
    files = {}
    for subset, pairs in zip(("FNWN", "headlines", "OnWN"), pairs_by_subset, strict=True):
        files[f"STS/STS13-en-test/STS.input.{subset}.txt"] = [f"{first}\t{second}" for first, second, _ in pairs]
        files[f"STS/STS13-en-test/STS.gs.{subset}.txt"] = [score for _, _, score in pairs]
    return files
