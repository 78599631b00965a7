"""The staleness check: which lines of the notes name something that the code has lost.

Every question is a method of `Scan`. Say that a note has the line "Call `verify_token` in
`src/auth.rs`", and that a later commit renames the function. `Scan.freshness` goes like this:

1. Read the note. `cited_paths` picks out what looks like a path, and `mentioned_names` what looks
   like an identifier, a flag or a value. Both guess generously: later steps drop what the
   repository never had.
2. Read the repository. `commit_index` learns from one pass over the log what became of every path.
   `codebase` lays the uncommitted changes on top, and reads files as they are or were.
3. Find what is missing now.
   - `missing_paths` keeps the cited paths whose files once existed and are all gone. `path_lookup`
     tells it which files a short path, a folder or a glob means.
   - `missing_names` asks `name_index` which names no file has any more, and `removal_search` which
     commit took each away and what it became. Both judge a file with `source_file`.
   The result is a `Missing`: `verify_token` left `src/auth.rs` in that commit, for `check_token`.
4. Find the lines that say it exists. `sentences` passes over those that do not, such as
   "`verify_token` was removed", and `manuals` those that may be about the reader's own project.
   `stale_lines` makes a `Reason` of the rest. The doctor reports it as CODE-001.

A step that is in doubt stays silent. `changed_sources` adds CODE-002, and a note's `review_by`
CODE-003. A warm run takes step 1 from `note_cache`, and the rest from `cached_reasons`.

The other questions use some of the same steps:

- `changed_sources`: what in `sources` has changed since `last_edits` dates the note?
- `edit_effects`: what has this edit just made untrue, and which edits should a hook look at?
- `doubts`: which paragraphs have a phrase that the code lost? `note_vocabulary` weighs its words.
- `moved_paths`: which citations can `doctor --fix` rewrite?
- `unknown_names`: what does a new note name that the code does not have?
- `citing_notes`: which notes cite this file?
- `verify_evidence`: what code should `refine verify` show beside a line?
"""

from pensieve_docs.staleness.citing_notes import FileCitation
from pensieve_docs.staleness.codebase import last_changes, uncommitted_files
from pensieve_docs.staleness.commit_index import Commit
from pensieve_docs.staleness.moved_paths import with_moves
from pensieve_docs.staleness.reasons import Freshness, Reason
from pensieve_docs.staleness.scan import Scan
from pensieve_docs.staleness.unknown_names import Unverified

__all__ = [
    "Commit",
    "FileCitation",
    "Freshness",
    "Reason",
    "Scan",
    "Unverified",
    "last_changes",
    "uncommitted_files",
    "with_moves",
]
