"""A team policy: one window for many kinds of work, and the reasons written down."""

from typing import Any

from contextlab.charts.team import savings_chart
from contextlab.course.controls import buttons, named, slider
from contextlab.course.parts import Challenge, Exercise, Explorer, LessonPart, Panel, Verdict, View
from contextlab.formats import duration, percent, short
from contextlab.simulation import Assumptions
from contextlab.simulation.facts import fact, value
from contextlab.team.comparison import NOISE_SHARE, WINDOWS, Billing, Case, Effect
from contextlab.team.policy import CI, INSTRUCTIONS, RATIONALE, REVIEW_AFTER, SETTINGS, Policy, policy_files
from contextlab.team.sample import sample_team
from contextlab.team.views import BILLINGS, members_view, ranking_view, window_name
from contextlab.transcripts.whatif import assumption_range

from . import rollout

TARGET_SHARE, MOST_WAIT_MINUTES = 0.35, 10
CHOSEN, CHEAPEST, DEFAULT = 250_000, 150_000, value("default_window_tokens")
USUAL, KIND, HARSH = assumption_range(Assumptions())


def team_view(window: int, billing: Billing) -> View:
    return members_view(sample_team(), window, billing)


def assumed_view(read_weight: float | str, assume: Assumptions, baseline: int) -> View:
    case = Case(assume, None if isinstance(read_weight, str) else read_weight)
    return ranking_view(sample_team(), case, baseline or None)


def files_view(window: int, shown: str) -> View:
    today = fact("checked_client").date
    policy = Policy(window or None, Billing.API, "The team lead", today + REVIEW_AFTER)
    files = policy_files(policy, sample_team(), today)
    names = [RATIONALE] if shown == RATIONALE else [SETTINGS, CI, INSTRUCTIONS]
    decision = f"A window of {short(window)}" if window else "Changing nothing"
    return View(
        f"{decision} gives {len(files)} files: {', '.join(files)}.",
        panels=[Panel(name, files[name]) for name in names if name in files],
    )


def check_decision(window: int, place: str) -> Verdict:
    option = sample_team().option(window, Billing.API)
    if option.who_may(Effect.STOPS):
        return Verdict(False, f"At {short(window)}, {option.objection}: the window refills at once.")
    if losers := option.who_may(Effect.LOSES):
        loss = percent(-option.members[losers[0]].usual.saving)
        return Verdict(False, f"The total looks good, but “{losers[0]}” pays {loss} more.")
    least = min(option.team.savings)
    who, longest = max(option.members.items(), key=lambda member: member[1].usual.wait_minutes)
    result = (
        f"{short(window)} saves at least {percent(least)}, against a target of {percent(TARGET_SHARE)}. "
        f"“{who}” waits longest: {duration(longest.usual.wait_minutes)} more, of {MOST_WAIT_MINUTES} allowed."
    )
    if least < TARGET_SHARE or longest.usual.wait_minutes > MOST_WAIT_MINUTES:
        return Verdict(False, result)
    if not rollout.reaches(place, window, rollout.FRESH):
        why = {
            rollout.SENTENCE: "CLAUDE.md is text for the model, and it is the client that decides when to compact.",
            rollout.COMMAND: "The command writes to your user settings, which stay on your machine.",
        }[place]
        return Verdict(False, f"The window is right, but a colleague's fresh clone does not get it. {why}")
    return Verdict(True, f"{result} Nobody pays more, and a fresh clone gets the setting.")


_TEAMS: tuple[tuple[dict[int, list[float | None]], int | None, str], ...] = (
    ({300_000: [0.2, 0.1], 200_000: [0.3, 0.2]}, 200_000, "One window is better in every case."),
    ({300_000: [0.2, 0.15], 150_000: [0.5, 0.05]}, 300_000, "The best mean is not the best worst case."),
    ({200_000: [0.2, 0.1], 100_000: [0.6, None]}, 200_000, "A window that may stop the work is out."),
    ({300_000: [0.1, -0.05], 200_000: [0.2, -0.2]}, None, "Every window may lose, so change nothing."),
    ({100_000: [None, None]}, None, "No window is left."),
)


def check_chooser(choose: Any) -> Verdict:
    if not callable(choose):
        return Verdict(False, "Set answer to a function that takes the savings and returns a window or None.")
    for savings, expected, why in _TEAMS:
        if (chosen := choose({window: list(cases) for window, cases in savings.items()})) != expected:
            return Verdict(False, f"{why} For {savings} yours gives {chosen!r}; it should give {expected}.")
    return Verdict(True, f"It is right for all {len(_TEAMS)} teams, and it knows when to change nothing.")


_CHOOSER = """def answer(savings):
    scores = {{window: {} for window, cases in savings.items() if None not in cases}}
    gaining = [window for window, score in scores.items() if score > 0]
    return max(gaining, key=scores.get, default=None)"""


def figures() -> dict[str, Any]:
    team = sample_team()
    api, quota = ({o.window: o for o in team.options(billing)} for billing in Billing)
    cheapest = api[CHEAPEST]
    return {
        "team": team,
        "noise": NOISE_SHARE,
        "target": TARGET_SHARE,
        "most_wait": MOST_WAIT_MINUTES,
        "api": api,
        "quota": quota,
        "cheapest": cheapest,
        "savings": sorted(spread.usual.saving for spread in cheapest.members.values()),
        "chosen": api[CHOSEN],
        "waits": {w: max(s.usual.wait_minutes for s in o.members.values()) for w, o in api.items()},
        "ranks": team.ranks(Case(USUAL)),
        "free_reads": {w: team.change(w, Case(HARSH, 0.0)).saving for w in WINDOWS},
        "free_reads_ranks": team.ranks(Case(HARSH, 0.0)),
        "against_default": team.change(CHOSEN, Case(USUAL), DEFAULT).saving,
        "api_suggestion": team.suggestion(Billing.API),
        "quota_suggestion": team.suggestion(Billing.QUOTA),
    }


_WINDOW = slider("window", "Window for everybody", sorted(WINDOWS), max(WINDOWS), short)

PARTS: dict[str, LessonPart] = {
    "team": Explorer([_WINDOW, buttons("billing", "The team pays", BILLINGS)], team_view, savings_chart),
    "decide": Exercise(
        task="This team pays by the token. Finance wants **{{ target | percent }}** off the bill as it was "
        "logged (mostly under the old default), even at the low end of the assumptions. "
        "You have promised that **nobody pays more**, and that nobody waits over "
        "**{{ most_wait }} minutes** longer. Choose the window, and put it where a new colleague gets it.",
        controls=[
            _WINDOW,
            buttons("place", "It goes into", [rollout.SENTENCE, rollout.COMMAND, rollout.PROJECT]),
        ],
        check=check_decision,
        hint="In the chart above, the headline ends with the team's range, and the bars on the right show who "
        "waits longest. Then ask which of the three places is a setting, and also travels with the repository.",
        solution="**{{ chosen.window | short }}**, in the **project settings**: `.claude/settings.json`, "
        "committed. It saves at least {{ chosen.team.savings | min | percent }}, and the longest wait is "
        "{{ waits[chosen.window] | duration }}. The next smaller window saves more, but makes one member wait "
        "{{ waits[200000] | duration }}. The figures do not choose for you: your promises do.",
        right={"window": CHOSEN, "place": rollout.PROJECT},
        wrong={"window": CHEAPEST, "place": rollout.PROJECT},
    ),
    "ranking": Explorer(
        [
            buttons(
                "read_weight",
                "Counted as",
                {
                    "API bill": "dollars",
                    f"Quota, reads weigh {value('read_weight'):g}": value("read_weight"),
                    "Quota, reads are free": 0.0,
                },
            ),
            buttons(
                "assume",
                "Read again after a summary",
                {
                    named(str(case.reread_tokens), f"{short(case.reread_tokens)} tokens"): case
                    for case in (KIND, USUAL, HARSH)
                },
                USUAL,
            ),
            buttons("baseline", "Compared with", {"The logs": 0, f"A {short(DEFAULT)} default": DEFAULT}),
        ],
        assumed_view,
        savings_chart,
    ),
    "rollout": Explorer(
        [
            buttons(
                "place",
                "The window goes into",
                [rollout.COMMAND, rollout.SENTENCE, rollout.PROJECT, rollout.MANAGED],
            ),
            buttons("window", "Window", {short(size): size for size in (CHOSEN, CHEAPEST)}),
        ],
        rollout.rollout_view,
    ),
    "files": Explorer(
        [
            buttons("window", "Decision", {window_name(size): size for size in (300_000, CHEAPEST, 0)}),
            buttons("shown", "Show", {"What takes effect": SETTINGS, "The rationale": RATIONALE}),
        ],
        files_view,
    ),
    "chooser": Challenge(
        check_chooser,
        hint="First drop each window that has a `None`. Score the rest by `min`, and keep those above zero.",
        solution=_CHOOSER.format("min(cases)"),
        wrong=_CHOOSER.format("sum(cases) / len(cases)"),
    ),
}
