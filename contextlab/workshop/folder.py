"""What stands where in a workshop's folder."""

import datetime
from pathlib import Path

import msgspec

from contextlab.simulation.facts import read_toml

SETTINGS = "workshop.toml"
COURSE, SLIDES, SCORM = "course.html", "slides.html", "scorm.zip"
PLAN, ANSWER_KEY, PRINT, NOTEBOOKS = "plan.html", "answer-key.html", "print", "notebooks"
RESULTS, SHARES = "results", "shares"
SHARES_BEFORE, SHARES_AFTER = f"{SHARES}/before", f"{SHARES}/after"
REPORT_PAGE, REPORT_TABLE = "report.html", "report.csv"


class Occasion(msgspec.Struct, frozen=True):
    """What the report takes from the settings. A mistake in any other key does not hold it up."""

    title: str = ""
    date: datetime.date | None = None


def occasion(folder: Path) -> Occasion:
    return read_toml(folder / SETTINGS, Occasion) if (folder / SETTINGS).exists() else Occasion()
