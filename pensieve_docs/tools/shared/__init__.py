"""What the tools share: plans and `apply`, edits of notes, and the files that we generate."""
