"""The stated minutes follow the method in docs/authoring.md."""

import re

import pytest
import refresh

from contextlab.course.catalogue import find_lesson

CORE = ("00", "01", "02", "03", "04", "05", "06")
WORDS_A_MINUTE = 120  # technical text, in a second language
PART_MINUTES = {"guess": 0.5, "explore": 2, "exercise": 2, "mission": 3}


def estimate(number):
    cells = refresh.unexecuted(find_lesson(number).folder / "lesson.md").cells
    core = "\n".join(cell.source for cell in cells).split("\n## Go deeper")[0]
    words = re.findall(r"\w[\w'’.,]*", re.sub(r"\]\([^)]*\)|<[^>]*>", "", core))
    parts = re.findall(r'lesson\.(\w+)\("', core)
    return len(words) / WORDS_A_MINUTE + sum(PART_MINUTES[part] for part in parts)


@pytest.mark.parametrize("number", CORE)
def test_a_core_takes_the_minutes_that_it_states(number):
    assert find_lesson(number).core_minutes == pytest.approx(estimate(number), abs=2)


def test_the_core_of_the_course_takes_about_90_minutes():
    assert sum(map(estimate, CORE)) == pytest.approx(90, abs=5)
