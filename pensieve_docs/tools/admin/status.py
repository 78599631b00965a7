"""status: the state of a project at a glance."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, NamedTuple

from pensieve_docs import __version__, store
from pensieve_docs.corpus import Corpus
from pensieve_docs.doctor import examine
from pensieve_docs.schema import SCHEMA
from pensieve_docs.system import clock, usage
from pensieve_docs.system.usage import Usage
from pensieve_docs.text.budget import counted, listed
from pensieve_docs.text.escape import terminal_line

_MOST_USED_SHOWN = 3
_LABEL_WIDTH = 12


class ShortTermCounts(NamedTuple):
    notes: int
    due: int
    next_due: date | None

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"next_due": self.next_due and self.next_due.isoformat()}

    def as_text(self) -> str:
        upcoming = f", the next on {self.next_due}" if self.next_due else ""
        return f"{counted(self.notes, 'note')}, {self.due} due{upcoming}"


@dataclass(frozen=True)
class ProjectStatus:
    doctor: dict[str, Any]  # The doctor's summary.
    layers: dict[str, int]  # The project's own long-term notes.
    short_term: ShortTermCounts
    included: dict[str, int]  # Documents, by their collection's name.
    usage: dict[str, Usage]  # By key, the most opened first. Notes without a count are absent.
    last_event: dict[str, Any] | None
    notices: Sequence[str]

    def as_json(self) -> dict[str, Any]:
        return self.doctor | {
            "version": __version__,
            "layers": self.layers,
            "short_term": self.short_term.as_json(),
            "included": self.included,
            "usage": [{"key": key} | counts.as_json() for key, counts in self.usage.items()],
            "refusals": sum(counts.refused for counts in self.usage.values()),
            "last_event": self.last_event,
        }

    def as_text(self) -> str:
        graph = self.doctor["graph"]
        rows = {
            "State": self.doctor["state"],
            "Doctor": self._findings(),
            "Long-term": ", ".join(f"{layer} {count}" for layer, count in self.layers.items()),
            "Short-term": self.short_term.as_text(),
            "Included": listed([f"{name} {count}" for name, count in self.included.items()]),
            "Links": f"{graph['links']}, {graph['unresolved']} unresolved",
            "Used here": self._use(),
            "Most used": self._most_used(),
            "Refused": self._refusals(),
            "Last write": self._last_write(),
            "Next step": self.doctor["next_action"] or "none",
        }
        return "\n".join(
            label.ljust(_LABEL_WIDTH) + terminal_line(text) for label, text in rows.items() if text
        )

    def _findings(self) -> str:
        text = "{status}: {must_fix} must fix, {should_fix} should fix, {info} info"
        if self.doctor["baselined"]:
            text += ", {baselined} in the baseline"
        return text.format_map(self.doctor)

    def _use(self) -> str:
        if not self.usage:
            return ""
        delivered = sum(counts.delivered for counts in self.usage.values())
        opened = sum(counts.opened for counts in self.usage.values())
        return (
            f"{len(self.usage)} of {counted(self.doctor['graph']['notes'], 'note')}: "
            f"delivered {counted(delivered, 'time')}, opened {opened}"
        )

    def _most_used(self) -> str:
        notes = [f"{key} ({counts.opened})" for key, counts in self.usage.items() if counts.opened]
        return listed(notes, _MOST_USED_SHOWN)

    def _refusals(self) -> str:
        refused = Counter({key: counts.refused for key, counts in self.usage.items()})
        notes = [f"{key} ({count})" for key, count in refused.most_common() if count]
        if not notes:
            return ""
        return f"{counted(refused.total(), 'time')} here: {listed(notes, _MOST_USED_SHOWN)}"

    def _last_write(self) -> str:
        event = self.last_event
        if not event:
            return ""
        time = datetime.fromisoformat(event["time"]).astimezone()
        files = counted(len(event["changes"]), "file")
        if event["status"] != "committed":  # The log's word, which would be taken for git's.
            files += f", {event['status']}"
        return f"{event['tool']} at {time:%Y-%m-%d %H:%M}: {files} ({event['id']})"


def status(corpus: Corpus) -> ProjectStatus:
    long_term = Counter(
        note.layer for note in corpus.files if not note.short_term and not note.included
    )
    return ProjectStatus(
        doctor=examine(corpus).summary(),
        layers={layer: long_term[layer] for layer in SCHEMA.layers},
        short_term=_short_term(corpus),
        included={each.name: len(each.documents) for each in corpus.collections},
        usage=_usage(corpus),
        last_event=_last_event(corpus),
        notices=list(store.left_behind(corpus.project)),
    )


def _short_term(corpus: Corpus) -> ShortTermCounts:
    notes = [note for note in corpus.files if note.short_term]
    due_dates = list(filter(None, map(corpus.due_date, notes)))
    upcoming = [day for day in due_dates if day > clock.today()]
    return ShortTermCounts(len(notes), len(due_dates) - len(upcoming), min(upcoming, default=None))


def _usage(corpus: Corpus) -> dict[str, Usage]:
    if not corpus.exists:
        return {}  # Reading would create the state folder.
    counts = usage.read(corpus.project)
    keys = sorted(counts.keys() & corpus.notes.keys(), key=lambda key: (-counts[key].opened, key))
    return {key: counts[key] for key in keys}


def _last_event(corpus: Corpus) -> dict[str, Any] | None:
    last = store.last_event(corpus.project) if corpus.exists else None
    return last.as_json() if last else None
