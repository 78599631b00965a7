"""Writing: the write-ahead log, and the only code that changes a user's file."""

from pensieve_docs.store.adoption import left_behind
from pensieve_docs.store.backups import back_up, write_outside
from pensieve_docs.store.change import Change
from pensieve_docs.store.checkout import cancellable
from pensieve_docs.store.log_writer import Writer, writer
from pensieve_docs.store.queries import (
    History,
    history,
    last_event,
    last_transaction,
    open_runs,
    records,
)
from pensieve_docs.store.record import Kind, Record
from pensieve_docs.store.steps import refuse_placeholders
from pensieve_docs.store.transaction import Keys, Transaction

__all__ = [
    "Change",
    "History",
    "Keys",
    "Kind",
    "Record",
    "Transaction",
    "Writer",
    "back_up",
    "cancellable",
    "history",
    "last_event",
    "last_transaction",
    "left_behind",
    "open_runs",
    "records",
    "refuse_placeholders",
    "write_outside",
    "writer",
]
