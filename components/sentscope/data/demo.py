"""A seeded grammar of short reviews whose topic and sentiment are known, so the demo needs no network."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random
from typing import Self, TypeVar

THINGS = {
    "food": ["soup", "pizza", "salad", "curry", "bread", "dessert", "coffee", "steak"],
    "hotel": ["room", "lobby", "pool", "balcony", "shower", "garden", "suite", "spa"],
    "film": ["plot", "cast", "ending", "script", "soundtrack", "dialogue", "sequel", "trailer"],
    "phone": ["screen", "battery", "camera", "charger", "keyboard", "speaker", "case", "antenna"],
}
OPINIONS = {
    "negative": ["awful", "poor", "dreadful", "bad", "dull", "terrible"],
    "positive": ["great", "lovely", "superb", "good", "wonderful", "excellent"],
}
OPENERS = ["honestly", "frankly", "overall", "today", "well", "again", "somehow", "clearly"]
VERBS = ["was", "is", "seemed", "felt"]
DEGREES = ["", "very", "quite", "really"]
TOPICS = list(THINGS)
SENTIMENTS = list(OPINIONS)
RELATIONS = ["entailment", "neutral", "contradiction"]

Row = TypeVar("Row", bound=tuple)


@dataclass(frozen=True)
class Review:
    topic: str
    sentiment: str
    things: tuple[str, ...]

    @classmethod
    def draw(cls, random: Random) -> Self:
        topic = random.choice(TOPICS)
        return cls(topic, random.choice(SENTIMENTS), tuple(random.sample(THINGS[topic], random.randint(1, 2))))

    def write(self, random: Random) -> str:
        """One of the many wordings. The opener is drawn freely, so it says nothing about the rest."""
        clauses = [
            f"the {thing} {random.choice(VERBS)} {random.choice(DEGREES)} {random.choice(OPINIONS[self.sentiment])}"
            for thing in self.things
        ]
        return " ".join(f"{random.choice(OPENERS)} {' and '.join(clauses)} {random.choice('.!')}".split())


def reviews(count: int, seed: int) -> list[tuple[str, str, str]]:
    """Distinct (text, topic, sentiment) rows."""

    def draw(random: Random) -> tuple[str, str, str]:
        review = Review.draw(random)
        return review.write(random), review.topic, review.sentiment

    return _distinct(draw, count, seed)


def entailment_pairs(count: int, seed: int) -> list[tuple[str, str, str]]:
    """Distinct (premise, hypothesis, relation) rows. The hypothesis alone does not give the relation away."""

    def draw(random: Random) -> tuple[str, str, str]:
        premise, relation = Review.draw(random), random.choice(RELATIONS)
        hypothesis = replace(premise, things=(random.choice(premise.things),))
        if relation == "contradiction":
            hypothesis = replace(hypothesis, sentiment=SENTIMENTS[1 - SENTIMENTS.index(premise.sentiment)])
        while relation == "neutral" and hypothesis.topic == premise.topic:
            other = Review.draw(random)
            hypothesis = replace(other, things=other.things[:1])
        return premise.write(random), hypothesis.write(random), relation

    return _distinct(draw, count, seed)


def scored_pairs(count: int, seed: int) -> list[tuple[str, str, float]]:
    """Distinct (text, text, similarity) rows: 2 points each for topic and sentiment, 1 for a shared thing."""

    def draw(random: Random) -> tuple[str, str, float]:
        first, second = Review.draw(random), Review.draw(random)
        shared_thing = bool(set(first.things) & set(second.things))
        score = 2 * (first.topic == second.topic) + 2 * (first.sentiment == second.sentiment) + shared_thing
        return first.write(random), second.write(random), float(score)

    return _distinct(draw, count, seed)


def _distinct(draw: Callable[[Random], Row], count: int, seed: int) -> list[Row]:
    random = Random(seed)
    rows: dict[Row, None] = {}
    while len(rows) < count:
        rows[draw(random)] = None
    return list(rows)
