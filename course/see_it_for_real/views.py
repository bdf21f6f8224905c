"""See it for real: what a real client was seen to send, beside what the course predicts."""

from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import Any

import altair as alt

from contextlab.charts.theme import COLOURS, INK, WIDTH, source
from contextlab.course.controls import buttons, menu, named, prediction, text_box
from contextlab.course.parts import Challenge, Exercise, Explorer, LessonPart, Panel, Verdict, View
from contextlab.formats import number, short
from contextlab.probe import cases, survival
from contextlab.probe.checks import Check, compare
from contextlab.probe.recording import recordings
from contextlab.probe.rule import MOMENT_WORDS, PLACES, try_rule
from contextlab.probe.simulated import simulation
from contextlab.probe.story import MODEL
from contextlab.simulation import Session, Settings, facts
from contextlab.story import RULE

OLD, NEW = "2.1.311", facts.current_version()
CLAIMED_TOKENS = 367_500


def rule_view(rule: str, place: str, survives: str) -> View:
    trial = try_rule(rule, place, {"yes": True, "no": False}.get(survives))
    rows = [
        {
            "moment": MOMENT_WORDS[moment],
            "state": "?" if trial.survives is None else "in the request" if seen else "not in it",
            "is_asked": moment == "after_compact",
        }
        for moment, seen in trial.seen.items()
    ]
    panel = Panel(trial.place.file, trial.place.layout.replace("{}", trial.rule), trial.rule)
    return View(trial.verdict, {"rows": rows}, panels=[panel], note=trial.source)


def rule_chart() -> alt.LayerChart:
    axis = alt.Axis(labelAngle=0, orient="top", ticks=False, domain=False, labelPadding=6)
    moments = source().encode(
        alt.X(
            "moment:N",
            sort=None,
            title="Six requests of one session, in order",
            axis=axis,
            scale=alt.Scale(paddingInner=0.06),
        )
    )
    is_in = alt.datum.state == "in the request"
    boxes = moments.mark_rect(cornerRadius=5, stroke=INK).encode(
        fill=alt.condition(is_in, alt.value(COLOURS["Context"]), alt.value("#8882")),
        strokeWidth=alt.condition("datum.is_asked", alt.value(2.5), alt.value(0)),
    )
    words = moments.mark_text(fontSize=13).encode(
        text="state:N", color=alt.condition(is_in, alt.value("white"), alt.value(INK))
    )
    layers: alt.LayerChart = (boxes + words).properties(width=WIDTH + 60, height=44)
    return layers


@cache
def results(client: str, facts_version: str) -> list[Check]:
    recording = recordings()[client]
    return compare(recording.outcomes, recording.cases, facts_version)


def differences(client: str, facts_version: str) -> list[Check]:
    return [check for check in results(client, facts_version) if not check.agrees]


TOPICS = {
    "survival": "What survives",
    "requests_made_by_clear": "/clear sends nothing",
    "loading": "What loads",
    "caps": "The caps",
    "subagents": "Subagents",
    "verbatim": "What stays word for word",
    "restored": "Restored files and skills",
    "thrashing": "Thrashing",
    "windows": "Which window wins",
    "triggers": "When it compacts",
    "prices": "Prices",
}


def _told(name: str, version: str) -> str:
    fact = facts.fact(name, version)
    claim = fact.says.split(". ")[0]
    return f"{claim} ({short(fact.value)} tokens)" if name.endswith("_tokens") and fact.value else claim


def releases_view(client: str, facts_version: str) -> View:
    checks, differ = results(client, facts_version), differences(client, facts_version)
    rows = [
        {
            "topic": topic,
            "place": place,
            "check": check.name,
            "result": "Agrees" if check.agrees else "Differs",
        }
        for section, topic in TOPICS.items()
        for place, check in enumerate(check for check in checks if check.section == section)
    ]
    table = [
        {
            "The course would say": _told(name, facts_version),
            "True of this client": _told(name, client),
            "Checks": str(count),
        }
        for name, count in Counter(check.entries[0] for check in differ).most_common()
    ]
    outcome = (
        f"differs in {len(differ)} of {len(checks)} checks"
        if differ
        else f"agrees in all {len(checks)} checks"
    )
    return View(
        f"Against the facts for {facts_version}, Claude Code {client} {outcome}.",
        {"rows": rows},
        table,
        note=f"The client's side is a recording from {recordings()[client].date}. "
        "Both releases were probed with an API key.",
    )


def releases_chart() -> alt.Chart:
    kinds = ["Agrees", "Differs"]
    chart: alt.Chart = (
        source()
        .mark_point(filled=True, opacity=1, size=55)
        .encode(
            alt.X("place:Q", axis=None, scale=alt.Scale(nice=False, padding=6)),
            alt.Y("topic:N", sort=None, title=None, axis=alt.Axis(ticks=False, domain=False, labelPadding=6)),
            alt.Color("result:N", scale=alt.Scale(domain=kinds, range=[COLOURS["Baseline"], INK])),
            alt.Shape("result:N", scale=alt.Scale(domain=kinds, range=["circle", "triangle-up"])),
            tooltip=["check:N", "result:N"],
        )
        .properties(width=WIDTH - 60, height=alt.Step(20), title="One symbol for each check")
    )
    return chart


MARKED = {
    named("root", "In CLAUDE.md"): "root CLAUDE.md",
    named("oldest-file", "In the small file modified longest ago"): survival.OLDEST_FILE,
    named("newest-file", "In the small file modified last"): survival.NEWEST_FILE,
    named("large-file", "In a recently modified file of 9,000 tokens"): survival.LARGE_FILE,
    named("output", "In the output of a command"): survival.SHELL,
}


def check_experiment(place: str, moment: str) -> Verdict:
    then, now = (recordings()[v].outcomes["survival"][place][moment] != "absent" for v in (OLD, NEW))
    if then != now:
        return Verdict(
            True, f"The mark is in the request of {OLD}, and not in that of {NEW}. The claim was true once."
        )
    if moment not in ("after_compact", "after_touching_api"):
        why = "The claim is about what a compaction brings back, and this request does not show that."
    elif then:
        why = "That comes back for a reason of its own, whatever happens to the files that were read."
    else:
        why = "The claim does not say that this would come back, so its absence refutes nothing."
    return Verdict(
        False, f"The mark is in the request of {'both releases' if then else 'neither release'}. {why}"
    )


MOST_QUESTIONS, TOLERANCE_TOKENS = 12, 1_000


def check_search(search: Any) -> Verdict:
    if not callable(search):
        return Verdict(False, "Set answer to a function that takes compacts and returns a number of tokens.")
    for flag in ("137k", "400k", "913k"):
        asked: list[int] = []
        found, trigger = search(_oracle(flag, asked)), Session(MODEL, window=flag).window.trigger_tokens or 0
        if len(asked) > MOST_QUESTIONS:
            return Verdict(
                False, f"It started the client {len(asked)} times; the target is {MOST_QUESTIONS}."
            )
        if not isinstance(found, int | float) or not abs(found - trigger) <= TOLERANCE_TOKENS:
            return Verdict(
                False, f"With a window of {flag} it returned {found!r}; the trigger is {number(trigger)}."
            )
    return Verdict(True, f"It found the trigger of three windows to within {short(TOLERANCE_TOKENS)} tokens.")


def _oracle(flag: str, asked: list[int]) -> Callable[[int], bool]:
    def compacts(context_tokens: int) -> bool:
        asked.append(context_tokens)
        if len(asked) > 200:
            raise ValueError(f"more than 200 questions; the target is {MOST_QUESTIONS}")
        # Past the model's limit the simulation stops, where the question only needs a yes.
        case = {"model": MODEL, "flag": flag, "context": min(int(context_tokens), 990_000)}
        return bool(cases.trigger(simulation(), case).value)

    return compacts


_HALVING = """def answer(compacts):
    low, high = 0, 1_000_000
    while high - low > 1_000:
        middle = (low + high) // 2
        low, high = (low, middle) if compacts(middle) else (middle, high)
    return high"""
_STEPPING = """def answer(compacts):
    return next(tokens for tokens in range(100_000, 1_000_000, 50_000) if compacts(tokens))"""


def figures() -> dict[str, Any]:
    claim = cases.name_of({"model": MODEL, "context": CLAIMED_TOKENS})
    halved = {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "50"}
    return {
        "old": OLD,
        "new": NEW,
        "claimed": CLAIMED_TOKENS,
        "claim_compacts": recordings()[NEW].outcomes["triggers"][claim],
        "trigger": Session(MODEL).window.trigger_tokens,
        "halved_trigger": Session(MODEL, settings=Settings(env=halved)).window.trigger_tokens,
        "checks": sum(map(len, recordings()[NEW].outcomes.values())),
        "most_questions": MOST_QUESTIONS,
        "tolerance": TOLERANCE_TOKENS,
    }


PARTS: dict[str, LessonPart] = {
    "rule": Explorer(
        [
            text_box("rule", "Your rule", RULE),
            menu(
                "place",
                "Where you put it",
                {p.words[0].upper() + p.words[1:]: k for k, p in PLACES.items()},
            ),
            prediction(
                "survives",
                "After /compact, you predict",
                {"Not yet": "", "It is sent": "yes", "It is gone": "no"},
                about="place",
            ),
        ],
        rule_view,
        rule_chart,
    ),
    "releases": Explorer(
        [
            buttons("client", "The real client is", list(recordings()), NEW),
            buttons("facts_version", "The course was written for", list(recordings()), NEW),
        ],
        releases_view,
        releases_chart,
    ),
    "experiment": Exercise(
        task="An article says: *after a compaction, the {{ fact('restored_files', old) }} most recently modified "
        "of the files that Claude has read come back whole, if they are under "
        "{{ fact('restored_file_tokens', old) | number }} tokens.* It describes release {{ old }}. Is it still "
        "true in {{ new }}? In our session Claude reads nine files. Plant **one mark** and look at **one "
        "request**, so that the answer settles it.",
        controls=[
            menu("place", "Plant the mark", MARKED),
            menu("moment", "Look at the request", {words: moment for moment, words in MOMENT_WORDS.items()}),
        ],
        check=check_experiment,
        hint="An experiment settles a claim only if it would come out differently were the claim false. Which "
        "text does the article promise will be there, and when?",
        solution="Mark **the small file modified last**, and look **after /compact**. Release {{ old }} sends "
        "it; {{ new }} sends only the file's path. The old file and the large file are gone in both, as the "
        "article says, so they cannot tell a true claim from a stale one.",
        right={"place": survival.NEWEST_FILE, "moment": "after_compact"},
        wrong={"place": survival.LARGE_FILE, "moment": "after_compact"},
    ),
    "search": Challenge(
        check_search,
        hint="Each answer can rule out half of the sizes that are left.",
        solution=_HALVING,
        wrong=_STEPPING,
    ),
}
