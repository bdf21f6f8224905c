"""A comparison in words, for the lesson and the rationale alike. Nothing here names a member."""

from contextlab.formats import duration, short, usd
from contextlab.transcripts.advice import counted

from .comparison import Billing, Effect, Option, Spread, Team
from .sample import sample_credit


def signed(share: float) -> str:
    return f"{share:z.0%}".replace("-", "−")


def span(spread: Spread) -> str:
    ends = dict.fromkeys(signed(pick(spread.savings)) for pick in (min, max))
    return " to ".join(ends) + (", or stops" if spread.may(Effect.STOPS) else "")


def waiting(minutes: float) -> str:
    return duration(minutes) if minutes > -0.5 else f"−{duration(-minutes)}"


def saving_sentence(option: Option, billing: Billing) -> str:
    if not option.window:
        return "With no change, nobody saves anything and nobody waits longer."
    opening, usual = f"A window of {short(option.window)}", option.team.usual
    if stopped := option.who(Effect.STOPS):
        return (
            f"{opening} refills right after each summary, so the client would stop for {len(stopped)} of "
            f"{counted(len(option.members), 'member')}. Unfinished work is no saving."
        )
    amount = f"{abs(usual.saving):.0%}"
    does = f"adds {amount} to" if round(usual.saving, 2) < 0 else f"saves {amount} of"
    if billing is Billing.API:
        does += f" the API bill of {usd(usual.before.cost_usd)} as logged"
    else:
        does += " the quota used as logged"
    verbs = {
        Effect.GAINS: ("gains", "gain"),
        Effect.LOSES: ("loses", "lose"),
        Effect.UNAFFECTED: ("is unaffected", "are unaffected"),
    }
    who = [counted(count, *verb) for effect, verb in verbs.items() if (count := len(option.who(effect)))]
    return (
        f"{opening} {does}, for {waiting(usual.wait_minutes)} more waiting. "
        f"Of {counted(len(option.members), 'member')}, {', '.join(who)}."
    )


def ranking_sentence(team: Team, billing: Billing) -> str:
    """Whether the same window comes first whatever is assumed."""
    firsts = set()
    for case in billing.cases:
        best = max((window for window, rank in team.ranks(case).items() if rank == 1), default=None)
        firsts.add(best if best and team.change(best, case).effect is Effect.GAINS else None)
    cases = f"{len(billing.cases)} sets of assumptions"
    names = [short(window) for window in sorted(filter(None, firsts))]
    if not names:
        return f"No window saves enough to tell, under any of the {cases}."
    if len(firsts) == 1:
        return f"The ranking holds at the top: {names[0]} saves most under all {cases}."
    *others, last = names + (["none"] if None in firsts else [])
    return f"The ranking moves: over {cases}, the window that saves most is {', '.join(others)} or {last}."


def window_rows(team: Team, billing: Billing) -> list[dict[str, str]]:
    rankings, rows = [team.ranks(case) for case in billing.cases], []
    for option in team.options(billing):
        assert option.window
        usual = option.team.usual
        ranks = sorted({ranking[option.window] for ranking in rankings if option.window in ranking})
        figures = {"Saves": "–", "Range": "–", "Rank": "–", "More waiting": "–"}
        if usual.effect is not Effect.STOPS:
            figures = {
                "Saves": signed(usual.saving),
                "Range": span(option.team),
                "Rank": f"{ranks[0]} to {ranks[-1]}" if ranks[1:] else str(ranks[0]),
                "More waiting": waiting(usual.wait_minutes),
            }
        rows.append({"Window": short(option.window), **figures, "Against it": option.objection or "nothing"})
    return rows


def evidence(team: Team, option: Option) -> str:
    """What the figures rest on, and what is missing from them."""
    history = team.history
    days = [session.day for session in history.sessions]
    notes = [sample_credit() if team.is_sample else f"{team}, from {min(days)} to {max(days)}."]
    if repeated := history.repeated_sessions:
        notes.append(f"{counted(repeated, 'session')} came twice, and counted once.")
    if unread := len(history.unreadable_files):
        notes.append(f"{counted(unread, 'file')} could not be read.")
    if history.skipped_lines:
        notes.append(f"{counted(history.skipped_lines, 'damaged line')} had to be skipped.")
    if unpriced := len(history.unpriced_models):
        notes.append(f"Prices are guessed for {counted(unpriced, 'unknown model')}.")
    if hidden := option.team.usual.after.hidden_compactions:
        notes.append(
            f"{counted(hidden, 'logged compaction lies', 'logged compactions lie')} well below this window. "
            "The replay compacts there too, and cannot tell what a larger context would have cost."
        )
    return " ".join(notes)
