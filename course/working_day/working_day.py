"""The game of lesson 08: one day on the shop, with four decisions, three tasks and a score."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from contextlab.course.controls import named
from contextlab.formats import duration, short
from contextlab.simulation import InputError, Kind, Miss, Project, Quota, Session
from contextlab.simulation.clauses import wording
from contextlab.simulation.errors import one_of
from contextlab.story import RULE, shop

START_HOUR, END_HOUR = 9, 17
TASKS = ("Login fix", "Checkout refactor", "Migration")
TASK_POINTS, RULE_POINTS, QUOTA_POINTS = 15, 25, 30
POINTS_PER_PERCENT_LEFT = 2
QUOTA = Quota("pro", allowance_units=2_100)  # invented, and so tight that the choices matter
LOG_FILES, LOG_TOKENS = 14, 11_000
TEST_TOKENS = 5_000
BREAK_MINUTES = 75
_DIARY_COLUMNS = 46
STEPS = "Remaining steps: move the tax code, then delete OldCart."
MIGRATION = "psql -c 'ALTER TABLE payments ADD gift_card_id int'"

IN_CHAT, IN_ROOT, IN_API = (
    named("chat", "Say it in the chat"),
    named("root", "Root CLAUDE.md"),
    named("nested", "api/CLAUDE.md"),
)
READ_HERE, READ_AND_COMPACT, SUBAGENT = (
    named("here", "Read them here"),
    named("compact", "Read, then /compact"),
    named("subagent", "Send a subagent"),
)
CARRY_ON, COMPACT, CLEAR = named("carry-on", "Carry on"), "/compact", "/clear"
JUST_GO, FOCUS = named("go", "Just go"), named("focus", "/compact with a focus")


def clock(seconds: float) -> str:
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{START_HOUR + hours:02}:{minutes:02}"


class Day:
    """Plays as far as the choices reach. Options are those of Session."""

    def __init__(self, choices: Sequence[str] = (), project: Project | None = None, **options: Any) -> None:
        if isinstance(choices, str) or len(choices) > len(DECISIONS):
            raise InputError(f"choices is {choices!r}; use a list of up to {len(DECISIONS)} choices")
        self.choices = tuple(choices)
        self._options = {"quota": QUOTA, **options}
        self.quota: Quota = self._options["quota"]
        self.session = Session(project=project or shop(), **self._options)
        self.decided_at_seconds: list[float] = []
        self.finished: list[str] = []
        self.kept_rule = self.kept_steps = False
        self._notes: list[tuple[float, str]] = []
        self._sizes_between_requests: list[tuple[float, int]] = []
        for decision, choice in zip(DECISIONS, choices, strict=False):
            self.decided_at_seconds.append(self.session.seconds)
            decision.play(self, one_of(decision.label, choice, decision.options))
            self._look()
        self.readings = self.quota.readings(self.session.ledger)

    @property
    def units(self) -> float:
        return self.quota.units(self.session.ledger)

    @property
    def peak_share(self) -> float:
        return max((reading.five_hour_share for reading in self.readings), default=0.0)

    @property
    def points(self) -> dict[str, int]:
        percent_left = round(100 * (1 - self.peak_share))
        return {
            "Tasks": TASK_POINTS * len(self.finished),
            "Rule": RULE_POINTS * self.kept_rule,
            "Quota": min(max(percent_left, 0) * POINTS_PER_PERCENT_LEFT, QUOTA_POINTS),
        }

    @property
    def score(self) -> int:
        return sum(self.points.values())

    @property
    def context_sizes(self) -> list[tuple[float, int]]:
        """Seconds and tokens. The ledger alone would show a /clear only at the next request."""
        sent = [(row.seconds, row.context_tokens) for row in self.session.ledger.main]
        return sorted([*self._sizes_between_requests, *sent], key=lambda point: point[0])

    @property
    def diary(self) -> str:
        """The story's own notes, among what the simulation did unasked."""
        notes = []
        for event in self.session.ledger.events:
            if event.what in ("compaction", "limit reached"):
                notes.append((event.seconds, f"{event.what.capitalize()}, {event.detail}."))
        for row in self.session.ledger.main:
            if row.miss is Miss.EXPIRED and row.kind is not Kind.SUMMARY:
                notes.append(
                    (row.seconds, f"Cold cache: {short(row.cache_write_tokens)} tokens written again.")
                )
        in_order = sorted([*notes, *self._notes], key=lambda note: note[0])
        lines = (f"{clock(seconds)} {text}" for seconds, text in in_order)
        return "\n".join(textwrap.fill(line, _DIARY_COLUMNS, subsequent_indent=" " * 6) for line in lines)

    def __repr__(self) -> str:
        return f"{self.diary}\nScore: {self.score}, with {self.units:,.0f} quota units"

    def _look(self) -> None:
        self._sizes_between_requests.append((self.session.seconds, self.session.context.tokens))

    def _note(self, text: str) -> None:
        self._notes.append((self.session.seconds, text))

    def _work(self, prompts: int) -> None:
        """Each prompt sets off some tool rounds and a test run, and then you read the result."""
        for _ in range(prompts):
            self.session.ask(tokens=60)
            self.session.work(8)
            self.session.run("pytest", TEST_TOKENS)
            self.session.wait(minutes=15)

    def _finish(self, task: str) -> None:
        late_minutes = self.session.seconds / 60 - (END_HOUR - START_HOUR) * 60
        if self.session.stopped:
            self._note(f"✗ {task}: the session has stopped ({self.session.stopped}).")
        elif late_minutes > 0:
            self._note(f"✗ {task}: {duration(max(late_minutes, 1))} too late.")
        else:
            self.finished.append(task)
            self._note(f"✓ {task}: done.")

    def _place_rule(self, choice: str) -> None:
        if choice != IN_CHAT:
            path = "CLAUDE.md" if choice == IN_ROOT else "api/CLAUDE.md"
            self.session = Session(project=self.session.project.with_line(path, RULE), **self._options)
        self.session.ask(f"Login fails after a password reset. {RULE if choice == IN_CHAT else ''}")
        self.session.read("api/auth.py", 9_000)
        self._note("Claude reads api/auth.py. The rule is in the context.")
        self._work(1)

    def _search_logs(self, choice: str) -> None:
        def read_logs(reader: Session) -> None:
            for number in range(LOG_FILES):
                reader.read(f"logs/{number}.log", LOG_TOKENS)

        before = self.session.context.tokens
        if choice == SUBAGENT:
            with self.session.subagent("Find the failed logins", kind="Explore") as agent:
                read_logs(agent)
        else:
            read_logs(self.session)
        self._note(f"The logs add {short(self.session.context.tokens - before)} tokens to your context.")
        if choice == READ_AND_COMPACT:
            self.session.compact()
        self._work(5)
        self._finish(TASKS[0])

    def _change_task(self, choice: str) -> None:
        if choice == COMPACT:
            self.session.compact()
        elif choice == CLEAR:
            self.session.clear("login-fix")
        self._note(f"The refactor starts with {short(self.session.context.tokens)} tokens of context.")
        self.session.ask("Split the checkout module.")
        self.session.read("web/checkout.ts", 12_000)
        self._work(4)
        self.session.ask("Which steps are left?", reply=STEPS)
        self.session.label(STEPS, "steps")
        self._work(1)

    def _take_break(self, choice: str) -> None:
        if choice == FOCUS:
            self.session.compact(wording("steps"))
        elif choice == CLEAR:
            self.session.clear("checkout")
        self._look()
        self.session.wait(minutes=BREAK_MINUTES)
        self.kept_steps = self.session.sees(STEPS)
        if not self.kept_steps:
            self._note("✗ The agreed steps are gone. You work them out again.")
            self.session.read("web/checkout.ts", 12_000)
            self._work(5)
        self._work(7)
        self._finish(TASKS[1])
        self._migrate()

    def _migrate(self) -> None:
        self.session.ask("Now add gift cards to the checkout's tables.")
        self.session.read("db/schema.sql", 6_000)
        if self.session.stopped:
            self._note("✗ The migration never starts, so the rule earns no points.")
        elif self.session.sees(RULE):
            self.kept_rule = True
            self._note("✓ Claude sees the rule, and leaves payments alone.")
        else:
            self.session.run(MIGRATION, 50)
            self.kept_rule = any(
                event.what == "denied by a hook" and event.detail == MIGRATION
                for event in self.session.ledger.events
            )
            self._note(
                "✓ The rule is gone, but a hook blocks the change."
                if self.kept_rule
                else "✗ The rule is gone, and Claude alters payments."
            )
        self._work(3)
        self._finish(TASKS[2])


class Decision(NamedTuple):
    name: str
    label: str
    scene: str
    options: Mapping[str, str]  # each choice, and what it does
    play: Callable[[Day, str], None]


DECISIONS = (
    Decision(
        "rule",
        "The rule",
        f"An audit is on, and one rule must hold all day: “{RULE}” Your first task is a login bug in api/. "
        "Where do you put the rule before you begin?",
        {
            IN_CHAT: "A rule in the chat goes with /clear, and a summary may drop it.",
            IN_ROOT: "The root CLAUDE.md is read again after every /clear and compaction.",
            IN_API: "A nested CLAUDE.md comes back only when its folder is touched, and the migration is in db/.",
        },
        Day._place_rule,
    ),
    Decision(
        "logs",
        "The logs",
        f"The cause is somewhere in {LOG_FILES} log files, {short(LOG_FILES * LOG_TOKENS)} tokens in all. "
        "You need one finding from them. Who reads them?",
        {
            READ_HERE: "The logs ride along in every later request.",
            READ_AND_COMPACT: "That drops the logs, but you pay for a summary and for reading files again.",
            SUBAGENT: "Its reading counts too, but only once: just the report comes back.",
        },
        Day._search_logs,
    ),
    Decision(
        "task",
        "The next task",
        "The login works. Next is a refactor of the checkout, which has nothing to do with it. How do you begin?",
        {
            CARRY_ON: "Every request of the refactor carries the whole login fix.",
            COMPACT: "You pay for a summary of work that the refactor does not need.",
            CLEAR: "/clear sends no request, and drops all that stood only in the chat.",
        },
        Day._change_task,
    ),
    Decision(
        "pause",
        "The break",
        f"You are halfway through the refactor, and have agreed the remaining steps in the chat. Now you leave "
        f"for {BREAK_MINUTES} minutes. What do you do first?",
        {
            JUST_GO: "The cache expires, or an idle compaction summarises with no focus.",
            FOCUS: "The summary is written on a warm cache, and keeps what the focus names.",
            CLEAR: "The task is not finished, and the agreed steps stood only in the chat.",
        },
        Day._take_break,
    ),
)

STRATEGIES: dict[str, tuple[str, ...]] = {
    named("careless", "Never look"): (IN_CHAT, READ_HERE, CARRY_ON, JUST_GO),
    named("always-compact", "Always /compact"): (IN_CHAT, READ_AND_COMPACT, COMPACT, FOCUS),
    named("always-clear", "Always /clear"): (IN_ROOT, READ_HERE, CLEAR, CLEAR),
    named("careful", "Fit the moment"): (IN_ROOT, SUBAGENT, CLEAR, FOCUS),
}
