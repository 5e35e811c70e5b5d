"""What happened in a run, in sentences and lists. Each moment is a link into the replay."""

import math
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

import numpy as np

from iort.results.metrics import Metric
from iort.results.outages import Outage
from iort.results.report.page import Html, joined, table, tag
from iort.results.report.recording import Event, Recording
from iort.results.wording import counted, in_words, listed, phrase
from iort.runtime.notices import network_notices

_NAMED = 3  # outages, causes and events in the opening sentences
_LEAST_NAMED_SHARE = 0.1  # of the time below QoS, for a cause to be named there


def comparison(headlines: list[Metric], summary: dict[str, Any], baseline: dict[str, Any]) -> str:
    verdicts: dict[int, list[str]] = {1: [], -1: [], 0: []}
    for metric in headlines:
        ours, theirs = summary[metric.key], baseline.get(metric.key)
        if theirs is not None and metric.better:
            differs = metric.text(ours) != metric.text(theirs)
            values = f"{metric.text(ours)} against " * differs + metric.with_unit(theirs)
            verdicts[metric.verdict(ours, theirs)].append(f"{phrase(metric.label)} ({values})")
    words = {1: "did better in", -1: "did worse in", 0: "did about the same in"}
    clauses = [f"{words[key]} {in_words(each)}" for key, each in verdicts.items() if each]
    against = f"Against the baseline {baseline['allocator']}, {summary['allocator']} "
    return against + ". It ".join(clauses) + "."


def sentences(run: Recording) -> Iterator[Html]:
    """Paragraphs on the time below QoS, the worst of it, the events and the faults."""
    if run.outages:
        yield _time_below_qos(run)
        yield _the_worst(run)
    elif run.frames["robots_present"].any():
        yield tag("p", "No robot was ever below its quality of service (QoS).")
    if events := [each for each in run.events if each.state == "event"]:
        yield _events_sentence("Events", events)
    if faults := [each for each in run.events if each.state == "fault"]:
        yield _events_sentence("Faults", faults)


def outage_sections(run: Recording) -> Iterator[Html]:
    if not run.outages:
        return
    outages = (
        [
            _to_outage(run, each, _seconds(each.start_s)),
            _robot(run, each),
            _length(run, each),
            joined(*listed(_causes_of(run, each))),
        ]
        for each in run.outages
    )
    causes = (
        [_cause(run, cause), _percent(share), run.diagnosis.causes[cause].meaning]
        for cause, share in run.cause_shares.items()
    )
    definition = f"A robot is below QoS in a slot if {run.diagnosis.below_qos}."
    yield tag(
        "section",
        tag("h2", "The longest outages"),
        table(["from", "robot", "lasted", "causes"], outages, id="outages"),
    )
    yield tag(
        "section",
        tag("h2", "Causes of the time below QoS"),
        table(["cause", "share", "meaning"], causes, id="causes"),
        tag("p", f"{definition} Each such slot counts towards its largest cause.", class_="note"),
    )


def event_sections(run: Recording) -> Iterator[Html]:
    if run.events:
        rows = ([_to(e.time_s, _seconds(e.time_s)), e.state, e.words] for e in run.events)
        yield tag("section", tag("h2", "Events"), table(["at", "kind", "what"], rows, id="events"))


def _time_below_qos(run: Recording) -> Html:
    shares = list(run.cause_shares.items())
    named = [each for each in shares[:_NAMED] if each[1] >= _LEAST_NAMED_SHARE] or shares[:1]
    causes = [joined(_cause(run, cause), f" ({_percent(share)})") for cause, share in named]
    limits = [] if run.real_robots else network_notices(run.scenario)  # those are the model's
    return tag(
        "p",
        f"Robots were below their quality of service (QoS) {_as_metric(run.below_qos_share)} of ",
        f"the time. The main cause{'s were' if len(causes) > 1 else ' was'} ",
        *listed(causes),
        " ".join([".", *limits]),
    )


def _the_worst(run: Recording) -> Html:
    outages = [
        joined(
            _to_outage(run, each, f"{_robot(run, each)} for {_length(run, each)}"),
            f" from {_seconds(each.start_s)} (",
            _cause(run, int(np.argmax(each.slots_by_cause))),
            ")",
        )
        for each in run.outages[:_NAMED]
    ]
    below, slots = run.frames["slots_below_qos"].astype(float), run.frames["slots"]
    by_frame, by_robot = below.sum(axis=1) / slots, below.sum(axis=0) / slots.sum(dtype=float)
    frame, robot = by_frame.argmax(), by_robot.argmax()
    time_s, name = run.times_s[frame], run.site.robot[robot]
    its_worst_s = run.times_s[(below[:, robot] / slots).argmax()]
    return tag(
        "p",
        f"The longest outage{'s were those' if len(outages) > 1 else ' was that'} of ",
        *listed(outages),
        ". The worst link was that of ",
        _to(its_worst_s, name, robot=name),
        f", below QoS for {_percent(by_robot[robot])} of the run. The worst moment was ",
        _to(time_s, f"at {_seconds(time_s)}"),
        f", with {counted(round(by_frame[frame]) or 1, 'robot')} below QoS.",
    )


def _events_sentence(title: str, events: list[Event]) -> Html:
    named = events if len(events) <= _NAMED + 1 else events[:_NAMED]
    items = [joined(_to(each.time_s, each.words), f" at {_seconds(each.time_s)}") for each in named]
    if more := len(events) - len(named):
        items.append(tag("a", counted(more, "other"), href="#events"))
    return tag("p", f"{title}: ", *listed(items), ".")


def _causes_of(run: Recording, outage: Outage) -> list[Html]:
    slots = np.array(outage.slots_by_cause)
    order = [cause for cause in np.argsort(-slots, kind="stable")[:_NAMED].tolist() if slots[cause]]
    if len(order) == 1:
        return [_cause(run, order[0])]
    return [joined(_cause(run, c), f" ({_percent(slots[c] / outage.slots)})") for c in order]


def _cause(run: Recording, cause: int) -> Html:
    colour = f"--colour: {run.cause_colours[cause]}"
    name, meaning = run.diagnosis.causes[cause]
    return tag("span", name, class_="cause", style=colour, title=meaning)


def _robot(run: Recording, outage: Outage) -> str:
    return run.site.robot[outage.robot]


def _length(run: Recording, outage: Outage) -> str:
    return _seconds(outage.slots * run.scenario.slot_s)


def _seconds(time_s: float) -> str:
    return f"{time_s:.10g}\N{NO-BREAK SPACE}s"


def _percent(share: float) -> str:
    """Never rounded to 0 or to 100."""
    least = min(share, 10 * (1 - share))
    places = max(0, -math.floor(math.log10(least)) - 1) if least else 0
    return f"{100 * share:.{places}f}\N{NO-BREAK SPACE}%"


def _as_metric(share: float) -> str:
    """With the decimals of the metrics around it, unless they would round it to 0 or to 100."""
    text = f"{100 * share:.2f}"
    return f"{text}\N{NO-BREAK SPACE}%" if 0 < float(text) < 100 else _percent(share)


def _to_outage(run: Recording, outage: Outage, text: str) -> Html:
    return _to(run.moment_s(outage), text, robot=_robot(run, outage))


def _to(time_s: float, text: str, **robot: str) -> Html:
    return tag("a", text, href=f"#{urlencode({'t': time_s, **robot})}")
