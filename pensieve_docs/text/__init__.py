"""Plain text, whatever file it came from: its words, its credentials, and how to quote it."""
