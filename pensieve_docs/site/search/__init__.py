"""Search: an index in many small files, of which a query loads a few."""
