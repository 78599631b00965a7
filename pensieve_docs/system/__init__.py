"""The machine that we run on: its clock, cores, locale, and our own installed files."""
