"""How the room answered the trainer's questions, as far as the rule of five allows."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from contextlab.course.results import Results
from contextlab.simulation import InputError

from .folder import SETTINGS
from .privacy import SMALLEST_GROUP, roughly
from .settings import SettingsFile, own_questions


class OwnAnswers(NamedTuple):
    """The counts are rounded, as those of a misconception are."""

    id: str
    ask: str
    answered: str
    right: str


def own_answers(folder: Path, learners: Sequence[Results]) -> tuple[list[OwnAnswers], list[str]]:
    """Also notes for the trainer. A question with fewer than five answers is left out."""
    if not any(learner.own for learner in learners):
        return [], []
    try:
        questions = own_questions(SettingsFile(folder))
    except InputError as error:
        return [], [f"The answers to your own questions are left out: {error}."]
    shown, counted = [], 0
    for question in questions:
        chosen = [
            question.options[o] for one in learners if (o := one.own.get(question.id)) in question.options
        ]
        counted += len(chosen)
        if len(chosen) >= SMALLEST_GROUP:
            shown.append(
                OwnAnswers(
                    question.id, question.ask, roughly(len(chosen)), roughly(chosen.count(question.right))
                )
            )
    is_whole = counted == sum(len(learner.own) for learner in learners)
    return shown, [] if is_whole else [
        f"Some answers are left out: their question or option is no longer in {SETTINGS}, word for word."
    ]
