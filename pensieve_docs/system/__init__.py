"""The machine that we run on: its clock, cores, locale, git, and our own installed files."""
