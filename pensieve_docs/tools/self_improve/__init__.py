"""self-improve: capturing notes and updating them, and the evidence to write them from."""

from pensieve_docs.tools.self_improve.capture import plan, run
from pensieve_docs.tools.self_improve.evidence import Evidence, from_diff
from pensieve_docs.tools.self_improve.request import load
from pensieve_docs.tools.self_improve.result import Captured, Written

__all__ = ["Captured", "Evidence", "Written", "from_diff", "load", "plan", "run"]
