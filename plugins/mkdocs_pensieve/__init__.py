"""MkDocs adapters over `pensieve_docs`: the only code that imports MkDocs."""
