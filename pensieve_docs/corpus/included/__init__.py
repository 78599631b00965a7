"""Documents that a team already has, read where they lie. Each becomes an ordinary `Note`."""
