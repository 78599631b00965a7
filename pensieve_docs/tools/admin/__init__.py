"""The commands beside the seven tools: include, ci, status, undo and wal."""
