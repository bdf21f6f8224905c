"""Steering a summary: a condition that it halves, a moment that is too early, and Compact Instructions."""

from collections.abc import Sequence

from contextlab.course.controls import buttons, named, slider, text_box
from contextlab.course.parts import Exercise, Explorer, Panel, Verdict, View
from contextlab.simulation import Project, Session, markup
from contextlab.story import shop

ASSUMED = (
    "Assumed: our summary keeps a sentence only if it shares a word of four letters or more with your guidance. "
    "A real one keeps more, and promises nothing."
)


def summary_after(said: Sequence[str], focus: str = "", project: Project | None = None) -> str:
    """The text of the summary, when these things were said and some work followed."""
    session = Session(project=project or shop())
    for sentence in said:
        session.ask(sentence)
    session.work(2)
    session.compact(focus)
    return next(block.text for block in session.context.messages if block.name == "Summary")


def _marked(said: Sequence[str], summary: str) -> str:
    return "\n".join(f"{'✓' if sentence in summary else '✗'} {sentence}" for sentence in said)


def _summary_panel(summary: str, highlight: str = "") -> Panel:
    return Panel("What the summary says", summary or "(none of these lines)", highlight)


ORDER = "Delete every session older than 30 days."
EXCEPTION = "But spare those with an unpaid cart."
CLEANUP = ("The login works again.", ORDER, EXCEPTION, "Run the cleanup tonight.")
FOCUSES = {
    named("both", "the session cleanup and its cart exception"): "the session cleanup and its cart exception",
    named("half", "the session cleanup"): "the session cleanup",
    "None": "",
}


def halved_view(focus: str) -> View:
    summary = summary_after(CLEANUP, focus)
    if ORDER not in summary:
        headline = "The whole order is gone. That is a nuisance, but you will notice: Claude has to ask."
    elif EXCEPTION not in summary:
        headline = (
            "Half of the condition is left, and it reads like a whole one. The unpaid carts get deleted."
        )
    else:
        headline = "Both halves are there, because you named both."
    said = Panel("What you said (✓ kept, ✗ dropped)", _marked(CLEANUP, summary), EXCEPTION)
    return View(headline, panels=[said, _summary_panel(summary, EXCEPTION)], note=ASSUMED)


HALVED = Explorer([buttons("focus", "/compact with the focus", FOCUSES)], halved_view)

CLUE = "The log shows a cookie from before the reset."
THEORY = "The cause seems to be clock drift."
REFUTED = "The clocks agree, so drift is not the cause."
FINDING = "The cause is a cookie outliving the reset."
HUNT = {"A clue": CLUE, "A theory": THEORY, "The theory fails": REFUTED, "The answer": FINDING}


def timing_view(steps: int) -> View:
    said = list(HUNT.values())[:steps]
    summary = summary_after(said, "the cause")
    if FINDING in summary:
        headline = "The answer lives on. The clue can go now: it has done its work."
    elif REFUTED in summary:
        headline = "The summary knows what the cause is not. The clue that leads to the answer is gone."
    elif THEORY in summary:
        headline = "The wrong theory is now all that Claude knows, and the clue against it is gone."
    else:
        headline = "The clue is dropped: nobody knew yet that it mattered."
    later = [f"  (not yet: {name.lower()})" for name in list(HUNT)[steps:]]
    hunt = Panel("The hunt so far (✓ kept, ✗ dropped)", "\n".join([_marked(said, summary), *later]))
    return View(headline, panels=[hunt, _summary_panel(summary)], note=ASSUMED)


TIMING = Explorer(
    [slider("steps", "You compact after", range(1, len(HUNT) + 1), show=lambda n: list(HUNT)[n - 1].lower())],
    timing_view,
)

TODAY = (
    "Constraint: never touch payments.",
    "Decision: a reset revokes the old logins.",
    "Files changed: api/auth.py.",
    "Open step: update the mail template.",
)
NEXT_WEEK = (
    "Constraint: prices stay in whole cents.",
    "Decision: coupons apply ahead of tax.",
    "Files changed: web/Cart.tsx.",
    "Open step: translate the banner.",
)
HEADING = "Compact Instructions"


def check_instructions(text: str) -> Verdict:
    if not markup.section(text, HEADING):
        return Verdict(False, f"Write your instructions under the heading '## {HEADING}'.")
    project = shop().with_line("CLAUDE.md", text)
    days = {"Today": TODAY, "Next week, on another task": NEXT_WEEK}
    summaries = {day: summary_after(said, project=project) for day, said in days.items()}
    today, later = (sum(line in summaries[day] for line in said) for day, said in days.items())
    shown = [Panel(day, _marked(said, summaries[day])) for day, said in days.items()]
    result = (
        f"The summary keeps {today} of {len(TODAY)} lines today, and {later} of {len(NEXT_WEEK)} next week."
    )
    if today < len(TODAY):
        return Verdict(False, f"{result} Name what is marked ✗. Our summary knows no synonyms.", shown[:1])
    if later < len(NEXT_WEEK):
        return Verdict(False, f"{result} You named today's topics. Name the kinds of thing to keep.", shown)
    return Verdict(True, f"{result} They name kinds of thing, so they fit any task.", shown)


_GOOD = "Keep all constraints and decisions word for word, the files changed, and the open steps."

INSTRUCTIONS = Exercise(
    task="**Write Compact Instructions** for the shop's `CLAUDE.md`. Today's summary must keep these four lines. "
    "The same instructions are then tried on next week's task, which you have not seen.\n\n"
    + "\n".join(f"- {line}" for line in TODAY),
    controls=[text_box("text", "Added to CLAUDE.md", f"## {HEADING}\nKeep what is important.")],
    check=check_instructions,
    hint="Next week nobody talks about payments or logins. What will its four lines have in common with these?",
    solution=f"```markdown\n## {HEADING}\n{_GOOD}\n```\n\n"
    "A focus names today's topic. Compact Instructions name the kinds of thing that matter on any day.",
    right={"text": f"## {HEADING}\n{_GOOD}"},
    wrong={"text": f"## {HEADING}\nKeep the payments rule, the reset fix, auth.py and the mail template."},
)
