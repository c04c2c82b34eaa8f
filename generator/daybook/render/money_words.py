"""Words cost by kind and savings, so that HTML and Markdown say them alike."""

from typing import NamedTuple

from daybook.model.headlines import CLAUDE_CODE, CODEX, COPILOT, OPENCODE, product
from daybook.model.money import LONG_CONTEXT, SUMMARY
from daybook.model.reports import Session
from daybook.render.human import dollars, period_title, plural
from daybook.summary.money import Saving, Spending, is_notable

_KINDS = {
    "cache_read": "Re-reading the conversation (cache reads)",
    "cache_write": "Storing the conversation (cache writes)",
    "output": "Replies and thinking (output)",
    "input": "Text sent uncached (input)",
    "other": "Web searches",
}
_TITLES = {
    "premium_tier": "Stop paying extra for speed",
    "cache_after_break": "Avoid paying for the cache again after a break",
    "cache_after_change": "Keep the cache by not changing model or tools",
    "long_context": f"Compact at {LONG_CONTEXT:,} tokens of context",
}
# Backticks mark what the user types.
_ADVICE = {
    "premium_tier": "turn `/fast` off unless you are waiting for the answer.",
    "cache_after_break": "run `/compact` before a break, or `{clear}` if you come back to something else.",
    "cache_after_change": "choose the `/model` and the tools at the start, or `{clear}` before you change them.",
    "long_context": "run `/compact` when `{context}` shows {limit:,} tokens, and `{clear}` between tasks.",
}
_COMMANDS = {
    COPILOT: {"clear": "/new", "context": "/context"},
    CLAUDE_CODE: {"clear": "/clear", "context": "/context"},
    CODEX: {"clear": "/new", "context": "/status"},
    OPENCODE: {"clear": "/new"},
}
_OWN_ADVICE = {
    (OPENCODE, "cache_after_change"): "choose from `/models` and set the tools at the start, or run `/new` first.",
    (OPENCODE, "long_context"): "run `/compact` when the context reaches {limit:,} tokens, and `/new` between tasks.",
}
_PLAIN_ADVICE = {
    "premium_tier": "use the standard tier unless you are waiting for the answer.",
    "cache_after_break": "compact the conversation before a break.",
    "cache_after_change": "choose the model and the tools at the start of a session.",
    "long_context": "compact a long conversation, and start a new session for each task.",
}


class KindRow(NamedTuple):
    label: str
    usd: float


def percent(part: float, whole: float) -> str:
    share = part * 100 / whole if whole else 0
    return "<1%" if 0 < share < 0.5 else f"{share:.0f}%"


def kind_rows(spending: Spending) -> list[KindRow]:
    """List what the money paid for, the dearest first, and last what older cards cannot tell."""
    rows = [KindRow(_KINDS[kind], usd) for kind, usd in spending.money.kinds.items() if usd]
    untold = spending.money.untold(spending.spend)
    rest = [KindRow("Not known: recorded by an older daybook", untold)] if untold and rows else []
    return [*sorted(rows, key=lambda row: -row.usd), *rest]


def cost_reason(session: Session) -> str:
    """Say in one sentence why a session cost what it did. Return "" if its cards cannot tell."""
    money, spend = session.money, session.figures.spend
    if not (money.usd and money.calls) or money.untold(spend):
        return ""
    kind = max(money.kinds, key=money.kinds.__getitem__)
    calls = f"{plural(money.calls, 'call')} to the model"
    size = money.context // money.calls
    sent = f"{calls} sent {round(size, -3) if size >= 10_000 else size:,} tokens"
    sent += " on average" if money.calls > 1 else ""
    lost = money.cache_after_break + money.cache_after_change
    if kind == "output":
        why = f"replies and thinking: {calls} wrote {plural(spend.tokens.output, 'token')}"
    elif kind == "other":
        why = "web searches"
    elif kind == "cache_read":
        why = f"re-reading the conversation: {sent}"
    else:
        why = f"{'storing the conversation in the cache' if kind == 'cache_write' else 'text sent uncached'}: {sent}"
        why += f", and losing the cache cost {dollars(lost)}" if lost * 3 >= money.kinds[kind] else ""
    if money.premium_tier * 10 >= spend.usd:
        why += f", with {dollars(money.premium_tier)} of the whole paid for speed"
    return f"Of {dollars(spend.usd)}, {percent(money.kinds[kind], spend.usd)} went on {why}."


def saving_title(saving: Saving) -> str:
    return _TITLES[saving.kind]


def saving_advice(saving: Saving) -> list[list[str]]:
    """Say what to do in each agent. Each sentence comes in pieces, of which every second one is a command.

    No text from a log or a shared file is in them, so Markdown need not escape them.
    """
    by_words: dict[str, list[str]] = {}
    for agent in saving.agents:
        if agent in _COMMANDS:
            advice = _OWN_ADVICE.get((agent, saving.kind), _ADVICE[saving.kind])
            words = advice.format(**_COMMANDS[agent], limit=LONG_CONTEXT)
            by_words.setdefault(words, []).append(product(agent))
    sentences = [f"In {' and '.join(agents)}, {words}" for words, agents in by_words.items()]
    return [sentence.split("`") for sentence in sentences or [_PLAIN_ADVICE[saving.kind].capitalize()]]


def saving_comparison(saving: Saving, is_cut: bool = False) -> str:
    """Give the saving in other periods. With `is_cut`, the period before counts only as far as this one has come."""
    parts = [
        f"{'Same days of ' if is_cut else ''}{period_title(period)}: "
        + ("not known" if usd is None else f"{dollars(usd)} ({percent(usd, cost)})" if usd else "none")
        for period, usd, cost in saving.compared
    ]
    return " · ".join(parts)


def saving_notes(spending: Spending) -> list[str]:
    """Say on what the savings rest, and what they leave out."""
    money, notes = spending.money, []
    if any(saving.kind == "long_context" for saving in spending.savings):
        notes.append(
            f"The figure for long context is an estimate: the cache reads saved by compacting at {LONG_CONTEXT:,} "
            f"tokens to the conversation’s starting size plus a summary of {SUMMARY:,} tokens, "
            "less the cost of that summary. "
            "It assumes that the work would have gone as well."
        )
    if is_notable(money.cache_unknown, spending.spend):
        notes.append(f"Logs that show no cache sent {dollars(money.cache_unknown)} of text again; why is not known.")
    if spending.savings and (untold := money.untold(spending.spend)):
        notes.append(f"What could be saved of the {dollars(untold)} that an older daybook recorded is not known.")
    return notes
