"""Cache misses in real sessions: the API's own split of each request, and what the log shows of a cause."""

from functools import cache
from typing import NamedTuple

import altair as alt

from contextlab.charts.common import TOKEN_AXIS
from contextlab.charts.theme import CACHE_WRITE, WIDTH, colours, source
from contextlab.course.controls import buttons, menu, named, slider
from contextlab.course.parts import Exercise, Explorer, Verdict, View
from contextlab.formats import duration, percent, short, usd
from contextlab.simulation import Kind, Miss, Replay
from contextlab.simulation.models import model
from contextlab.simulation.real import real_session

HIT, PAUSE, SWITCH, UNSEEN = (
    named("hit", "No miss"),
    named("pause", "Miss: the pause"),
    named("model", "Miss: the model"),
    named("unseen", "Miss: no visible cause"),
)
REWRITTEN = "A rewritten history"
_CAUSES = {None: UNSEEN, Miss.EXPIRED: PAUSE, Miss.MODEL: SWITCH}
SUSPECTS, CONTEXT_POINTS = 8, 60


class Entry(NamedTuple):
    """One logged request, beside the one before it."""

    number: int
    cache_minutes: int
    pause_minutes: float
    model_before: str
    model: str
    tokens_before: int
    tokens: int
    read_tokens: int
    written_tokens: int
    cost_usd: float
    simulated_miss: Miss | None

    @property
    def cause(self) -> str:
        """A miss is a request that read less than half of the one before, as in the measured facts."""
        if self.read_tokens >= self.tokens_before / 2:
            return HIT
        return _CAUSES.get(self.simulated_miss, REWRITTEN)

    @property
    def pause(self) -> str:
        return duration(self.pause_minutes) if self.pause_minutes >= 1 else f"{self.pause_minutes * 60:.0f} s"

    def cells(self) -> dict[str, str]:
        return {
            "Cache lasts": duration(self.cache_minutes),
            "Pause before": self.pause,
            "Model": self.model if self.model == self.model_before else f"{self.model_before} → {self.model}",
            "Previous request": short(self.tokens_before),
            "Read": short(self.read_tokens),
            "Written": short(self.written_tokens),
        }

    def explanation(self) -> str:
        lifetime = f"the cache's {duration(self.cache_minutes)}"
        also = f" The pause of {self.pause} would have been enough, too."
        return {
            HIT: "It read the history and wrote only what was new, so it is no miss.",
            PAUSE: f"The pause of {self.pause} outlasted {lifetime}.",
            SWITCH: f"{self.model} has a cache of its own."
            + (also if self.pause_minutes > self.cache_minutes else ""),
            REWRITTEN: "The context shrank, so something earlier in it was removed or replaced.",
            UNSEEN: f"The model is the same, and {self.pause} is well inside {lifetime}: no visible cause.",
        }[self.cause]


@cache
def entries(name: str) -> dict[int, Entry]:
    """By request number, from the second on: the first has nothing to build on."""
    real = real_session(name)
    steps, costs = real.recording.steps, real.logged_usd()
    simulated = [row for row in Replay(real.recording).ledger if row.kind is not Kind.SUMMARY]
    return {
        i + 1: Entry(
            number=i + 1,
            cache_minutes=real.recording.cache_minutes,
            pause_minutes=(steps[i].seconds - steps[i - 1].seconds) / 60,
            model_before=model(steps[i - 1].model).name,
            model=model(steps[i].model).name,
            tokens_before=steps[i - 1].context_tokens,
            tokens=steps[i].context_tokens,
            read_tokens=real.logged[i].cache_read_tokens,
            written_tokens=real.logged[i].cache_write_tokens,
            cost_usd=costs[i],
            simulated_miss=simulated[i].miss,
        )
        for i in range(1, len(steps))
    }


def misses(name: str) -> list[Entry]:
    return [entry for entry in entries(name).values() if entry.cause != HIT]


def log_view(name: str, rank: int, explained: bool) -> View:
    real, log = real_session(name), list(entries(name).values())
    largest = sorted(log, key=lambda entry: -entry.written_tokens)
    chosen, missed = largest[rank - 1], misses(name)
    share = sum(entry.cost_usd for entry in missed) / sum(real.logged_usd())
    thinned = [*log[:: len(log) // CONTEXT_POINTS], log[-1], *largest[:SUSPECTS], *missed]
    return View(
        f"Request {chosen.number} wrote {short(chosen.written_tokens)} tokens and cost {usd(chosen.cost_usd)}. "
        + (chosen.explanation() if explained else "Was it a miss, and if so, why?"),
        {
            "context": [{"request": e.number, "tokens": e.tokens} for e in sorted(set(thinned))],
            "writes": [{"request": e.number, "tokens": e.written_tokens} for e in largest[:CONTEXT_POINTS]],
            "chosen": [{"request": chosen.number, "tokens": chosen.written_tokens}],
        },
        table=[chosen.cells()],
        note=f"{len(missed)} of its {len(real.logged)} requests missed, and they are {percent(share)} of its cost. "
        f"{real.credit}. Reads and writes are the API's own figures; the {CONTEXT_POINTS} largest writes are drawn.",
    )


def log_chart() -> alt.LayerChart:
    x = alt.X("request:Q", title="Request", scale=alt.Scale(nice=False), axis=alt.Axis(tickCount=8))
    y = alt.Y("tokens:Q", title="Tokens", axis=TOKEN_AXIS, stack=None)
    colour = alt.Color("part:N", scale=colours(["Context", CACHE_WRITE]), legend=alt.Legend(symbolOpacity=1))
    context = (
        source("context").transform_calculate(part="'Context'").mark_area(opacity=0.45).encode(x, y, colour)
    )
    writes = (
        source("writes").transform_calculate(part=repr(CACHE_WRITE)).mark_bar(size=3).encode(x, y, colour)
    )
    chosen = source("chosen").mark_point(size=200, strokeWidth=2, color="currentColor").encode(x, y)
    layers: alt.LayerChart = (context + writes + chosen).properties(width=WIDTH + 60, height=190)
    return layers


def cases() -> dict[str, Entry]:
    hits = (entry for entry in entries("steady").values() if entry.cause == HIT)
    return {
        "a": entries("short-cache")[83],
        "b": max(hits, key=lambda entry: entry.pause_minutes),
        "c": entries("compacted")[6],
        "d": entries("steady")[158],
    }


def cases_table() -> str:
    rows = [{"Request": f"**{key.upper()}**", **entry.cells()} for key, entry in cases().items()]
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(list(row.values()) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def cases_credit() -> str:
    return ", ".join(real_session(name).repository for name in ("short-cache", "steady", "compacted"))


def _objection(entry: Entry, answer: str) -> str:
    """The evidence against a wrong answer, which stops short of giving the right one."""
    read = f"it read {short(entry.read_tokens)} of the {short(entry.tokens_before)} sent before"
    if answer == HIT or entry.cause == HIT:
        return f"{read}. How much would a miss read?" if entry.cause == HIT else f"{read}, so it did miss."
    return {
        PAUSE: f"a pause of {entry.pause} does not outlast a cache of {duration(entry.cache_minutes)}.",
        SWITCH: f"both requests went to {entry.model}.",
        UNSEEN: "the log does show a cause. Look at the pause, the lifetime and the model.",
    }[answer]


def check_cases(**answers: str) -> Verdict:
    wrong = {key: entry for key, entry in cases().items() if answers[key] != entry.cause}
    if not wrong:
        return Verdict(True, " ".join(f"{k.upper()}: {entry.explanation()}" for k, entry in cases().items()))
    objections = (f"{key.upper()}: {_objection(entry, answers[key])}" for key, entry in wrong.items())
    return Verdict(
        False, f"{len(answers) - len(wrong)} of {len(answers)} fit the log. {' '.join(objections)}"
    )


SESSIONS = {real_session(name).title: name for name in ("short-cache", "steady", "many-breaks", "long-day")}

LOG = Explorer(
    [
        menu("name", "Session", SESSIONS),
        slider("rank", "Largest writes", range(1, SUSPECTS + 1), show=lambda rank: f"number {rank}"),
        buttons("explained", "The cause", {"Let me think": False, "Tell me": True}),
    ],
    log_view,
    log_chart,
)

DETECTIVE = Exercise(
    task="Four requests from published Claude Code sessions, with the tokens that the API itself reported. "
    "A **miss** had to write most of its history anew. Which of them missed, and **what broke the cache?**"
    "\n\n{{ cases_table }}\n\n<small>From {{ cases_credit }} on GitHub (MIT).</small>",
    controls=[buttons(key, f"Request {key.upper()}", [HIT, PAUSE, SWITCH, UNSEEN]) for key in "abcd"],
    check=check_cases,
    hint="A hit reads about as much as the previous request carried. For a miss, hold the pause against "
    "*that session's* cache lifetime, and then look at the model.",
    solution="**A** paused just past a short cache. **B** paused far longer, on the long cache, and is a hit. "
    "**C** switched models. **D** missed with the same model and a short pause, and cost "
    "{{ cases.d.cost_usd | usd }}: these figures do not say why. Not every miss is your doing.",
    right={"a": PAUSE, "b": HIT, "c": SWITCH, "d": UNSEEN},
    wrong={"a": PAUSE, "b": HIT, "c": SWITCH, "d": PAUSE},
)
