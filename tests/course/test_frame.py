import pytest

from contextlab.course.catalogue import all_lessons, find_lesson
from contextlab.course.frame import frame_of

TEXT = """# Titel

Am Ende kannst du

- eins;
- zwei.

## Kern

```markdown
## Compact Instructions
This is no heading of the lesson.
```

### Mehr vom Kern

## Das Wichtigste

- Ein Punkt,
  der weitergeht.

**Probiere es aus.**

## Tiefer

Ende."""


def test_the_frame_is_found_whatever_its_headings_say():
    frame = frame_of(TEXT)
    assert frame.goals == "- eins;\n- zwei."
    assert "Mehr vom Kern" in frame.core
    assert frame.points == "- Ein Punkt,\n  der weitergeht."
    assert frame.deeper == "## Tiefer\n\nEnde."


@pytest.mark.parametrize("lesson", all_lessons())
def test_the_slides_get_a_lessons_goals_and_all_of_its_key_points(lesson):
    frame = frame_of(find_lesson(lesson).text)
    assert frame.goals.count("\n- ") >= 1
    assert frame.points.count("\n") >= 2
    assert "###" not in frame.points
    rest = frame.key_points.removeprefix(f"## Key points\n\n{frame.points}\n\n")
    assert rest.startswith(("**Try it in Claude Code", "### "))


def test_a_first_draft_has_only_a_core():
    assert frame_of("# Title\n## Core\nText") == ("# Title", "## Core\nText", "", "")
