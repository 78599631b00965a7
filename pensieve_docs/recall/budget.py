"""The former home of `text/budget.py`."""

from pensieve_docs.text.budget import DEFAULT_BUDGET, DEFAULT_LIMIT, fitting, shortened, tokens

__all__ = ["DEFAULT_BUDGET", "DEFAULT_LIMIT", "fitting", "shortened", "tokens"]
