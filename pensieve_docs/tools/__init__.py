"""The seven tools: init, upgrade, migrate, doctor, self_improve, refine and sync_instructions.

Each plans a change from a corpus, and `shared.apply` carries it out. `admin` has the logic of the
other commands that work on a project: include, ci, status, undo and wal.
"""
