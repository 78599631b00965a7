"""The three files in `.learnings/`: dated entries, lighter than notes."""
