"""What `pensieve-hook` tells an agent. It is worded as facts: agents distrust orders sent so.

A hook runs on every tool call, so it answers from a small index and imports next to nothing.
Only `index_builder`, `session_brief` and `edited_notes` import the corpus at their top.
"""
