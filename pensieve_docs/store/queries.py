"""Reading the log. None of this takes the lock or writes."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.store import checkout
from pensieve_docs.store.log import Damage
from pensieve_docs.store.record import Record, signature
from pensieve_docs.store.transaction import STREAM, Transaction, transactions_in


@dataclass(frozen=True)
class History:
    transactions: list[Transaction]  # Newest first.
    damage: list[Damage]

    @cached_property
    def undone(self) -> dict[str, str]:
        """The id of each transaction that is undone now, and that of the undo."""
        undone: dict[str, str] = {}
        for transaction in self.transactions:
            target = transaction.header.undoes
            if target and transaction.status == "committed" and transaction.id not in undone:
                undone.setdefault(target, transaction.id)
        return undone

    def find(self, id_: str) -> Transaction:
        """The transaction with this id, or with the one id that starts so."""
        start = id_.strip().lower()
        hits = [each for each in self.transactions if start and each.id.startswith(start)]
        if len(hits) != 1:
            cause = "could mean several transactions" if hits else "is not in this checkout's log"
            raise PensieveError(f"`{id_}` {cause}.", "See the ids with `pensieve wal log`.")
        return hits[0]


def history(project: Project) -> History:
    contents = checkout.own_log(project).read()
    return History(transactions_in(contents.records)[::-1], contents.damage)


def last_transaction(project: Project) -> str | None:
    """The id of the transaction that ended last, either way. It changes whenever files may have."""
    with suppress(OSError, PensieveError):
        for record in checkout.own_log(project).backward(signature(STREAM)):
            if record and record.stream == STREAM and record.ends_run:
                return record.id
    return None


def records(project: Project, stream: str) -> list[Record]:
    """The sound records of one stream, oldest first."""
    return checkout.own_log(project).read(stream).records
