"""The one kind of error that users see."""


class PensieveError(Exception):
    """An expected failure: what went wrong, where, and what to do about it."""

    def __init__(
        self, cause: str, remedy: str, *, path: str | None = None, line: int | None = None
    ) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy
        self.path = path
        self.line = line

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.path, self.line) if part)
        if not place:
            return f"{self.cause}\n{self.remedy}"
        place = place.replace("\n", "\\x0a")  # A file's name must not start a line of its own.
        return f"{place}: {self.cause}\n{self.remedy}"

    def as_json(self) -> dict[str, object]:
        return {"error": self.cause, "fix": self.remedy, "path": self.path, "line": self.line}


class UnreadableError(PensieveError):
    """A file exists, but its content cannot be used."""
