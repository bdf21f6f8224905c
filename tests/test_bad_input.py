"""Whatever stands in an argument of the documented API, it works or raises InputError."""

import datetime
import inspect
import math
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

import pytest

from contextlab import simulation
from contextlab.simulation import InputError, Project, Session, load_scenario
from contextlab.simulation.engine import Engine
from contextlab.simulation.real import real_session
from contextlab.simulation.scenario import VERBS
from contextlab.team.comparison import Billing, Team
from contextlab.team.policy import Policy, policy_files, write_policy
from contextlab.team.sample import sample_files
from contextlab.transcripts import read_paths, read_uploads
from contextlab.transcripts.whatif import Habits, WhatIf

NEVER_RIGHT = [object(), b"x", 1j, math.nan, math.inf, -(10**30), 10**400]
SOMETIMES_RIGHT = [None, True, -1, 0, 2.5, 10**12, "", "x", "\0", [], ["x"], [1], {}, {"x": 1}, {1: "x"}]
PROJECT = Project().with_skill("deploy", "Deploys", "Steps").with_server("jira", 3).with_file("a.py", "pass")
GOOD = {
    "text": "Hi", "path": "a.py", "command": "ls", "rounds": 2, "name": "deploy", "server": "jira", "tool": "find",
    "tokens": 9, "task": "Look", "to": "Hi", "model": "opus", "level": "low", "size": "200k", "tools": 2,
    "version": "2.1.311", "event": "PreToolUse", "lines": 2, "source": "shop", "line": "x", "description": "x",
    "body": "x", "descriptions": {"a": "b"}, "hook": simulation.Hook("PreToolUse"),
    "topic": "rules", "agents": 2, "minutes": 5, "hours": 1,
    "window": None, "billing": Billing.API, "owner": "Lead", "review": datetime.date(2027, 4, 1),
}  # fmt: skip
SHARE = dict([min(sample_files().items(), key=lambda file: len(file[1]))])
HISTORY, TODAY = read_uploads(SHARE), datetime.date(2027, 1, 1)
TEAM, WHAT_IF = Team(HISTORY), WhatIf(HISTORY.sessions[:1])
POLICY = Policy(None, Billing.API, "Lead", datetime.date(2027, 4, 1))


def started(**options):
    day = Session(**{"project": PROJECT, **options})
    day.ask("Hi")
    return day


def shared():
    """One path, and no list of them: its letters must not pass for paths."""
    Path("share.json").write_bytes(*SHARE.values())
    return "share.json"


def used(result):
    """A wrong value that is only stored would fail later, far from its cause."""
    holders = {Project: "project", simulation.Settings: "settings", simulation.Assumptions: "assume"}
    if isinstance(result, AbstractContextManager):
        with result:
            return
    if isinstance(result, simulation.Hook):
        result = PROJECT.with_hook(result)
    if option := {**holders, simulation.Quota: "quota"}.get(type(result)):
        result = started(**{option: result})
    if isinstance(result, Session):
        result.run("ls", 9)
        result.compact()
        result.wait(hours=2)
        result.ask("Hi")
        assert repr(result) and repr(result.ledger)


def on_a_session(verb):
    def call(**arguments):
        day = started()
        used(getattr(day, verb)(**arguments))
        return day

    return call, getattr(started(), verb)


CALLS = {
    **{verb: on_a_session(verb) for verb in (*VERBS, "fan_out", "loop", "sees", "fate")},
    **{
        name: (getattr(simulation, name),) * 2
        for name in ("Assumptions", "Hook", "Project", "Quota", "Session", "Settings")
    },
    **{name: (getattr(PROJECT, name),) * 2 for name in vars(Project) if name.startswith("with")},
    "options": (Session, Engine),
    "filler": (simulation.filler,) * 2,
    "load_scenario": (load_scenario,) * 2,
    "Replay": (lambda recording=None: simulation.Replay(recording or real_session("steady").recording),) * 2,
    "read_paths": (lambda paths=None, processes=1: read_paths(paths or shared(), processes=processes),) * 2,
    "read_uploads": (lambda files=SHARE: read_uploads(files),) * 2,
    "WhatIf": (lambda sessions=(): WhatIf(sessions),) * 2,
    "saving": (lambda habits=Habits(), assume=None: WHAT_IF.saving(habits, assume),) * 2,  # noqa: B008
    "Habits": (lambda **habits: WHAT_IF.saving(Habits(**habits)), Habits),
    "Team": (lambda history=HISTORY: Team(history),) * 2,
    "suggestion": (lambda billing=Billing.API: TEAM.suggestion(billing),) * 2,
    "Policy": (lambda **changes: replace(POLICY, **changes), Policy),
    "policy_files": (lambda policy=POLICY, team=TEAM, today=TODAY: policy_files(policy, team, today),) * 2,
    "write_policy": (lambda folder=None, files=None: write_policy(folder or Path(uuid4().hex), files or {}),)
    * 2,
    "Scenario.run": (load_scenario("shop").run,) * 2,
}


@pytest.mark.parametrize("name", CALLS)
def test_a_wrong_type_or_an_absurd_number_raises_input_error(name):
    call, described = CALLS[name]
    parameters = [p for p in inspect.signature(described).parameters.values() if p.kind is not p.VAR_KEYWORD]
    good = {p.name: GOOD[p.name] for p in parameters if p.default is p.empty}
    used(call(**good))
    faults = []
    for parameter in parameters:
        for index, value in enumerate([*NEVER_RIGHT, *SOMETIMES_RIGHT]):
            try:
                with suppress(InputError):
                    used(call(**{**good, parameter.name: value}))
                    assert index >= len(NEVER_RIGHT), "accepted"
            except Exception as error:
                faults.append(f"{parameter.name}={type(value).__name__}: {error!r:.80}")
    assert not faults, "\n".join(faults)
