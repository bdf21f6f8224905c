"""What a break costs with the room's own billing and plan."""

from contextlab.charts.common import cost_bars, cost_rows
from contextlab.course.controls import slider
from contextlab.course.parts import Explorer, View
from contextlab.formats import duration, percent, short, usd
from contextlab.simulation import Ledger, Project, Quota, Session
from contextlab.simulation.quota import plans
from contextlab.story import shop

from .model import Room

BREAKS = (2, 6, 15, 30, 55, 65, 120)
_ROUNDS = 90


def break_explorer(room: Room) -> Explorer:
    project = Project(room.repository.files) if room.repository else shop()
    morning = Session(project=project, idle_compaction=False, billing=room.billing)
    morning.ask("Fix the failing test.")
    morning.work(_ROUNDS)

    def after(minutes: int, *, compacts: bool = False) -> Ledger:
        day = morning.branch()
        if compacts:
            day.compact()
        day.wait(minutes)
        day.ask("Go on.")
        return day.ledger[len(morning.ledger) :]

    def view(minutes: int) -> View:
        back = after(minutes)
        cases = {
            "No break": after(0),
            "After the break": back,
            "/compact before it": after(minutes, compacts=True),
        }
        is_warm = back.cache_read_tokens > morning.context.tokens / 2
        sentences = [
            f"{room.pays} keeps the cache for {duration(morning.cache.minutes)}.",
            f"After {duration(minutes)} it is still warm."
            if is_warm
            else f"After {duration(minutes)} it is cold.",
            _price(room, back),
        ]
        note = (
            f"Each bar is your next request, with {short(morning.context.tokens)} tokens in the context. "
            "The last one includes the summary."
        )
        if room.billing != "api":
            note += " The size of a plan, and its formula, are assumptions."
        return View(" ".join(sentences), {"costs": cost_rows(cases)}, note=note)

    most_usd = 1.15 * max(after(BREAKS[-1], compacts=compacts).cost_usd for compacts in (True, False))
    return Explorer(
        [slider("minutes", "Your break", BREAKS, show=duration)], view, lambda: cost_bars(most_usd=most_usd)
    )


def _price(room: Room, requests: Ledger) -> str:
    if room.billing == "api":
        return f"The next request costs {usd(requests.cost_usd)}."
    quota = Quota(room.plan)
    units = quota.units(requests)
    if plans()[room.plan].five_hour_limit:
        return (
            f"The next request uses about {percent(units / quota.five_hour_units)} of your five-hour limit."
        )
    return f"The next request uses about {units / quota.weekly_units:.2%} of your weekly limit."
