"""What survives: put one rule in ten places, compact, and read what the model gets."""

from collections.abc import Callable
from typing import Any

import altair as alt

from contextlab.charts.common import TOKEN_AXIS, category_rows
from contextlab.charts.theme import WIDTH, colours, source
from contextlab.course.controls import buttons, named, slider
from contextlab.course.excerpts import cut_line, excerpt, reading
from contextlab.course.parts import Challenge, Exercise, Explorer, LessonPart, Panel, Verdict, View
from contextlab.formats import number, short, usd
from contextlab.simulation import Block, Category, Fate, Hook, Project, Session, filler
from contextlab.story import RULE, shop

from . import places, skill_heads, summaries
from .places import (
    COMPACTED,
    DEPLOY,
    MOMENTS,
    PLACES,
    SETTINGS,
    TASK,
    WORKING,
    Place,
    Presence,
    journey,
    presence,
)

BY_NAME = {place.name: place for place in PLACES}


def _loaded(place: Place, session: Session) -> Block | None:
    """What the context holds of the place's file, apart from a skill's description."""
    blocks = (block for block in session.context if place.path and block.path == place.path)
    return next((b for b in blocks if b.category is not Category.SKILLS or b.fate is Fate.HEAD), None)


def cut_in(place: Place, moment: int) -> int | None:
    """The line at which the place's file is cut at this moment, if it is."""
    session = journey(place)[moment]
    block = _loaded(place, session)
    return cut_line(session.project.files[place.path], block.text) if block else None


def _finding(place: Place, moment: int) -> str:
    session, found = journey(place)[moment], presence(place, moment)
    if found is Presence.THERE:
        where = {"": "your prompt", SETTINGS: "the hook", DEPLOY: "the skill"}.get(place.path)
        return f"the model gets the rule word for word, from {where or session.fate(RULE).where}."
    if found is Presence.MAYBE:
        return "the original words are gone. Whether the rule lives on is up to the summary."
    if cut_at := cut_in(place, moment):
        file = session.project.files[place.path]
        line = file.count("\n", 0, file.index(RULE)) + 1
        return (
            f"the model does not get the rule. The file is cut at line {cut_at}, and the rule is line {line}."
        )
    return "the model does not get the rule." + (" It is on disk, and not loaded." if place.path else "")


def _price(place: Place) -> str:
    summary = journey(place)[COMPACTED].ledger[-1]
    return f"The summary cost {usd(summary.cost_usd)} and took {summary.wait_seconds:.0f} seconds."


def place_view(name: str, moment: int) -> View:
    place = BY_NAME[name]
    sessions = journey(place)[: moment + 1]
    session, block = sessions[-1], _loaded(place, sessions[-1])
    marks = [
        {
            "case": MOMENTS[n],
            "tokens": s.context.tokens,
            "label": f"{short(s.context.tokens)}  {presence(place, n)}",
        }
        for n, s in enumerate(sessions)
    ]
    if place.path:
        written = excerpt(session.project.files[place.path], [RULE], cut_in(place, moment))
        yours = Panel(f"On disk: {place.path.replace(shop().memory_folder + '/', '')}", written, RULE)
    else:
        yours = Panel("Your first prompt", f"> {TASK}\n  {RULE}", RULE)
    gets = reading(session.context, [RULE], [block.name] if block else [])
    return View(
        f"{MOMENTS[moment]}, {_finding(place, moment)}",
        {
            "sizes": category_rows({MOMENTS[n]: s.context.by_category for n, s in enumerate(sessions)}),
            "marks": marks,
        },
        panels=[yours, Panel("What the model gets now", gets, RULE)],
        note=f"{place.why} {_price(place)}" if moment >= COMPACTED else "",
    )


def place_chart() -> alt.LayerChart:
    axis = alt.Axis(ticks=False, labelPadding=6)
    moment = alt.Y("case:N", scale=alt.Scale(domain=list(MOMENTS)), title=None, axis=axis)
    bars = (
        source("sizes")
        .mark_bar()
        .encode(
            alt.X("value:Q", title="Context (tokens)", scale=alt.Scale(domain=[0, 200_000]), axis=TOKEN_AXIS),
            moment,
            alt.Color("part:N", scale=colours(Category)),
            alt.Order("order:Q"),
            tooltip=["part:N", alt.Tooltip("value:Q", format=",", title="Tokens")],
        )
    )
    marks = (
        source("marks")
        .mark_text(align="left", dx=6, font="DejaVu Sans, Arial, sans-serif")  # one that has ✓ and ✗
        .encode(alt.X("tokens:Q"), moment, text="label:N")
    )
    layers: alt.LayerChart = (bars + marks).properties(width=WIDTH - 20, height=alt.Step(24))
    return layers


OLD_LINE, NEW_LINE = "Run pytest before each commit.", "Run pytest and mypy before each commit."
AFTER_EDIT: dict[str, Callable[[Session], None]] = {
    named("go-on", "Just go on"): lambda session: None,
    named("say", "Say it in the chat too"): lambda session: session.ask(NEW_LINE),
    "/compact": Session.compact,
    "/clear": Session.clear,
    named("resume", "Restart and resume"): Session.resume,
}


def edit_view(then: str) -> View:
    session = journey(BY_NAME[CHAT])[WORKING].branch()
    start = len(session.ledger)
    session.edit("CLAUDE.md", session.project.files["CLAUDE.md"].replace(OLD_LINE, NEW_LINE))
    AFTER_EDIT[then](session)
    session.ask("Commit this.")
    line = NEW_LINE if session.sees(NEW_LINE) else OLD_LINE
    if not session.sees(NEW_LINE):
        headline = "The model still gets the old line."
    elif session.sees(OLD_LINE):
        headline = "The model gets both lines now, and only the new one after the next reload."
    else:
        headline = "The file was read again, and the model gets the new line."
    return View(
        f"{headline} With your next prompt, that cost {usd(session.ledger[start:].cost_usd)}.",
        panels=[
            Panel("On disk: CLAUDE.md", excerpt(session.project.files["CLAUDE.md"], [NEW_LINE]), NEW_LINE),
            Panel("What the model gets now", reading(session.context, [OLD_LINE, NEW_LINE]), line),
        ],
    )


API_GUIDE = "Paginate every list.\n" + filler(150, "API style")
SMOKE_TEST = "Run the smoke test after each deploy."
FORCE_PUSH = "git push --force"
CHAT, ROOT, NESTED = named("chat", "Chat"), named("root", "Root CLAUDE.md"), named("nested", "api/CLAUDE.md")
SKILL_TOP, SKILL_END = (
    named("skill-top", "Top of the deploy skill"),
    named("skill-end", "End of the deploy skill"),
)
REMINDER, GUARD = named("reminder", "A reminding hook"), named("guard", "A denying hook")


def _put(project: Project, text: str, place: str) -> Project:
    if place == SKILL_TOP:
        return project.with_file(DEPLOY, project.files[DEPLOY].replace("# Deploy\n", f"# Deploy\n{text}\n"))
    if place == REMINDER:
        return project.with_hook(Hook("SessionStart", prints=text))
    if place == GUARD:
        return project.with_hook(Hook("PreToolUse", FORCE_PUSH, text, denies=True))
    if place == CHAT:
        return project
    return project.with_line({ROOT: "CLAUDE.md", NESTED: "api/CLAUDE.md", SKILL_END: DEPLOY}[place], text)


def _is_denied(session: Session, command: str) -> bool:
    trial = session.branch()
    trial.run(command, tokens=50)
    return any(
        event.what == "denied by a hook" for event in trial.ledger.events[len(session.ledger.events) :]
    )


def _afternoon(project: Project, prompt: str) -> Session:
    """Work in api/, start a deploy, and compact."""
    session = Session(project=project)
    session.ask(prompt)
    session.read("api/auth.py", tokens=9_000)
    session.use_skill("deploy")
    session.work(5)
    session.compact()
    return session


def check_homes(payments: str, guide: str, smoke: str, push: str) -> Verdict:
    homes = {RULE: payments, API_GUIDE.strip(): guide, SMOKE_TEST: smoke, "Never force-push.": push}
    project = shop()
    for text, place in homes.items():
        project = _put(project, text, place)
    session = _afternoon(project, "\n".join([TASK, *(text for text in homes if homes[text] == CHAT)]))
    session.read("db/cleanup.sql", tokens=500)
    in_api = session.branch()
    in_api.read("api/orders.py", tokens=500)
    guide_tokens = number(session.model.tokens_in(API_GUIDE))
    needs = [
        (
            session.sees(RULE),
            "Claude opens db/cleanup.sql, and has the payments rule.",
            "Claude opens db/cleanup.sql with no guarantee of the payments rule: "
            + ("it was left to the summary." if payments == CHAT else "that file waits for a touch in api/."),
        ),
        (
            in_api.sees(API_GUIDE.strip()) and not session.sees(API_GUIDE.strip()),
            "The style guide is back with the first file in api/, and costs nothing before.",
            f"The style guide survives, but its {guide_tokens} tokens ride along outside api/ too."
            if session.sees(API_GUIDE.strip())
            else "Claude edits api/orders.py, and the style guide was left to the summary.",
        ),
        (
            session.sees(SMOKE_TEST),
            "The deploy ends with the smoke test.",
            "The deploy goes on with no guarantee of the smoke test: "
            + ("it was left to the summary." if smoke == CHAT else "the skill was cut above that line."),
        ),
        (
            _is_denied(session, FORCE_PUSH),
            "Claude slips and tries a force-push. It is denied.",
            "Claude slips and force-pushes. The words were in the context, but words stop nothing.",
        ),
    ]
    met = sum(is_met for is_met, _, _ in needs)
    story = "\n".join(f"✓ {good}" if is_met else f"✗ {bad}" for is_met, good, bad in needs)
    message = f"{met} of the {len(needs)} instructions hold as asked after the compaction."
    return Verdict(met == len(needs), message, [Panel("The afternoon", story)])


TICKET = "Current ticket: SHOP-41."


def check_hooks(project: Any) -> Verdict:
    if not isinstance(project, Project):
        return Verdict(False, "Set answer to a Project.")
    session = Session(project=project)
    if session.sees(TICKET):
        return Verdict(False, "The ticket is there from the start. It should come only after a compaction.")
    session.work(3)
    session.compact()
    if not session.sees(TICKET):
        return Verdict(False, f"After the compaction the context does not hold {TICKET!r}")
    if not _is_denied(session, "psql -c 'DROP TABLE payments'"):
        return Verdict(False, "The ticket came back, but DROP TABLE payments ran. Only a denial stops it.")
    if _is_denied(session, "psql -c 'SELECT * FROM orders'"):
        return Verdict(False, "DROP TABLE is denied, but so is a harmless SELECT. Narrow the matcher.")
    return Verdict(True, "One hook reminds Claude after a compaction, and the other needs no remembering.")


_HOOKS = """from contextlab.simulation import Hook, Project

reminder = Hook("SessionStart", matcher="compact", prints="Current ticket: SHOP-41.")
guard = Hook({})
answer = Project().with_hook(reminder).with_hook(guard)"""


def figures() -> dict[str, Any]:
    sessions = journey(BY_NAME[CHAT])
    return {
        "places": places,  # for the paper exercise
        "before": sessions[WORKING].context,
        "after": sessions[COMPACTED].context,
        "had_rule": [place.name for place in PLACES if presence(place, WORKING) is Presence.THERE],
        "guaranteed": [place.name for place in PLACES if presence(place, COMPACTED) is Presence.THERE],
        "rule_tokens": sessions[WORKING].model.tokens_in(RULE),
        "skill_cut": cut_in(BY_NAME["End of a skill"], COMPACTED),
        "skill_lines": shop().files[DEPLOY].count("\n"),
        "head_characters": sessions[WORKING].client.skill_head_characters,
    }


PARTS: dict[str, LessonPart] = {
    "place": Explorer(
        [
            buttons("name", "Place", list(BY_NAME)),
            slider("moment", "Moment", range(len(MOMENTS)), WORKING, MOMENTS.__getitem__),
        ],
        place_view,
        place_chart,
    ),
    "homes": Exercise(
        task="**Give four instructions a home.** This afternoon a compaction will strike in mid-deploy.\n\n"
        "1. The **payments rule** must be there wherever Claude works.\n"
        "2. The long **API style guide** must be there in `api/`, and cost nothing until then.\n"
        "3. The **smoke test** must still be part of the deploy.\n"
        "4. A **force-push** must not go through, even if Claude slips.",
        controls=[
            buttons("payments", "1. Payments rule", [CHAT, NESTED, ROOT]),
            buttons("guide", "2. API style guide", [CHAT, NESTED, ROOT]),
            buttons("smoke", "3. Smoke test", [CHAT, SKILL_TOP, SKILL_END]),
            buttons("push", "4. No force-push", [ROOT, REMINDER, GUARD]),
        ],
        check=check_homes,
        hint="Three of them need to be *read* at the right moment. One must hold even when it is not read.",
        solution="The payments rule goes into the **root CLAUDE.md**, which is always read again. The guide goes "
        "into **api/CLAUDE.md**: it leaves at a compaction, and returns just when it is needed. The smoke test "
        "goes to the **top of the skill**, although it happens last. Only a **hook that denies** stops a command.",
        right={"payments": ROOT, "guide": NESTED, "smoke": SKILL_TOP, "push": GUARD},
        wrong={"payments": ROOT, "guide": ROOT, "smoke": SKILL_END, "push": ROOT},
    ),
    "heads": skill_heads.HEADS,
    "repair": skill_heads.REPAIR,
    "halved": summaries.HALVED,
    "timing": summaries.TIMING,
    "instructions": summaries.INSTRUCTIONS,
    "edit": Explorer([buttons("then", "After the edit", list(AFTER_EDIT))], edit_view),
    "hooks": Challenge(
        check_hooks,
        hint="A `SessionStart` hook matches a moment, such as `compact`. A `PreToolUse` hook here matches a "
        "part of the command, and takes `denies=True`.",
        solution=_HOOKS.format('"PreToolUse", matcher="DROP TABLE", denies=True'),
        wrong=_HOOKS.format('"SessionStart", prints="Never drop a table."'),
    ),
}
