"""What a trainer sees of a group's tests: which misconceptions remain."""

import altair as alt

from contextlab.charts.theme import COLOURS, WIDTH, source
from contextlab.formats import counted
from contextlab.output import printable

from .parts import View
from .results import MOMENTS, Group, Tally, mean_score


def group_view(group: Group) -> View:
    tallies = {moment: group.tallies(moment) for moment in MOMENTS if group.took(moment)}
    latest = "after" if "after" in tallies else "before"
    rows = [
        {
            "case": f"{number}. {tally.question.id.replace('-', ' ')}",
            "moment": moment,
            "share": tally.wrong_share,
            "label": f"{moment}: {tally.wrong.total()} of {tally.chosen.total()}",
        }
        for moment, each in tallies.items()
        for number, tally in enumerate(each, 1)
    ]
    beliefs = _beliefs(tallies.get(latest, []), latest)
    return View(_headline(group, latest, len(beliefs)), {"rows": rows}, beliefs, note=_note(group))


def _beliefs(tallies: list[Tally], moment: str) -> list[dict[str, str]]:
    """Every wrong option that somebody chose, the commonest first."""
    held = [(count, tally, option) for tally in tallies for option, count in tally.wrong.items() if count]
    return [
        {
            f"Chosen {moment}": f"{count} of {tally.chosen.total()}",
            "Wrong answer": option.text,
            "Question": tally.question.ask.replace("*", "").replace("`", ""),
            "Go back": tally.question.reveal,
        }
        for count, tally, option in sorted(held, key=lambda entry: -entry[0])
    ]


def _headline(group: Group, latest: str, beliefs: int) -> str:
    headline = (
        f"{counted(group.took('before'), 'learner')} took the test before, and {group.took('after')} after."
    )
    if paired := group.paired:
        before, after = (mean_score(paired, moment) for moment in MOMENTS)
        headline += (
            f" The {len(paired)} who took both went from {before:.1f} to {after:.1f} right, on average."
        )
    if latest == "before":
        return f"{headline} They bring {counted(beliefs, 'misconception')}."
    return f"{headline} {counted(beliefs, 'misconception remains', 'misconceptions remain')}."


def _note(group: Group) -> str:
    notes = [f"Left out: {printable(reason)}." for reason in group.refused]
    if group.repeated_files:
        notes.append(f"Counted once: {counted(group.repeated_files, 'more file')} from the same learners.")
    if unknown := group.unknown_answers:
        notes.append(f"Left out: {counted(unknown, 'answer')} that this edition of the test does not have.")
    return " ".join(notes)


def mistakes_chart() -> alt.LayerChart:
    """Dataset "rows", with case, moment, share and label."""
    base = source().encode(
        alt.X(
            "share:Q",
            title="Share of the answers that were wrong",
            scale=alt.Scale(domain=[0, 1]),
            axis=alt.Axis(format="%", tickCount=5),
        ),
        alt.Y("case:N", sort=None, title=None, axis=alt.Axis(ticks=False, domain=False, labelPadding=6)),
        alt.YOffset("moment:N", scale=alt.Scale(domain=MOMENTS)),
    )
    tones = alt.Scale(domain=MOMENTS, range=[COLOURS["Baseline"], COLOURS["Context"]])
    bars = base.mark_bar().encode(alt.Color("moment:N", scale=tones, legend=None))
    labels = base.mark_text(align="left", dx=5).encode(text="label:N")
    return alt.LayerChart(layer=[bars, labels], width=WIDTH - 140, height=alt.Step(15))
