"""What generated pipelines expect of `diff` and `preview`. Fixed: they outlive releases."""

COMMENT_BYTES = 60_000  # GitHub takes 65,536 characters, and the pipeline adds a link.
UNCHANGED = "<!-- pensieve:unchanged -->"
ENTRY_PAGE = "pensieve-changes.html"
