"""What the report's names and units mean, for a reader who has not read the papers."""

from sentscope.report.blocks import Cell, Section, Subject, Table

_VAE_TERMS = {
    "VAE": "A model that squeezes a text into a small vector, the latent z, from which its decoder writes the text "
    "again. It trains without labels, so what the vector keeps is what helps most to write the text.",
    "λ, d": "λ is how much the vector may hold about its text free of charge, in nats; d is the vector's size.",
    "gain": "How much better the decoder predicts a word with the vector. Words that gain are what the vector keeps.",
    "nat": "A unit of information, about 1.44 bits. A gain of 0.7 nats makes a word twice as likely.",
    "<unk>, </s>": "A word too rare to learn, and the end of a text.",
    "language model": "The same decoder with no vector, so it knows only the words so far.",
}
_VARIANTS = {
    "lstm-max": "A VAE whose encoder reads the words in order.",
    "bow-max": "A VAE whose encoder takes a bag of words, so it cannot see their order.",
    "bilstm-max": "An encoder that reads a text both ways, and keeps each feature's largest value over the words.",
    "bilstm-max-skip": "An encoder that reads a text both ways and keeps each feature's largest value, then adds the "
    "mean of the text's word vectors.",
    "bilstm-mean": "An encoder that reads a text both ways, and averages each feature over the words.",
    "majority": "A baseline that always gives the commonest label.",
    "hypothesis-only": "A baseline that sees only the words of each pair's second text. If it does well, the labels "
    "can be guessed without comparing the two texts.",
    "tf-idf": "A baseline that counts a text's words, giving more weight to rare ones.",
    "mean-vectors": "A baseline: the mean of the word vectors that the encoders start from, random if learned.",
}
_UNTRAINED = "A baseline: that encoder before any training."
_MACRO_F1 = "A score from 0 to 100 like accuracy, in which each label counts equally however rare it is."


def terms_section(subjects: list[Subject]) -> Section:
    """Only those that the page uses."""
    shown = [subject for subject in subjects if subject.measures]
    variants = {subject.card.variant for subject in shown}
    terms = dict(_VAE_TERMS) if any(subject.card.family == "vae" for subject in shown) else {}
    terms |= {variant: meaning for variant, meaning in _VARIANTS.items() if variant in variants}
    for card in (subject.card for subject in shown):
        if card.family == "outside":
            terms[card.name] = f"An outside encoder, used as it is: {card.settings.get('spec', card.name)}"
        elif card.variant.endswith(" untrained"):
            terms[card.name] = _UNTRAINED
    if any("few_label" in (measure.task, measure.metric) for subject in shown for measure in subject.measures):
        terms["macro-F1"] = _MACRO_F1
    rows: list[list[Cell | str]] = [[term, meaning] for term, meaning in terms.items()]
    return Section("Terms", [Table("The models and units on this page", ["Term", "Meaning"], rows)] if rows else [])
