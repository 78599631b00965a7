"""The tools. Each plans a change from a corpus, and `apply` carries it out."""
