"""The rules, one family a file. `schema.json` holds the severity and advice for each code."""
