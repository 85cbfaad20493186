"""Counts the checks, and prints those that fail."""

from collections.abc import Callable


class Tally:
    def __init__(self, holds_to_intent: bool) -> None:
        self.holds_to_intent = holds_to_intent
        self.passed = self.failed = 0
        self.section = ""

    def equal(self, what: str, got: object, want: object) -> None:
        if got == want:
            self.passed += 1
        else:
            self.fail(f"{what}: want {want!r}, got {repr(got)[:300]}")

    def intend(self, what: str, observe: Callable[[], object], want: object) -> None:
        """A check that the reference is known to fail. It is not even observed there, since it may hang."""
        if self.holds_to_intent:
            self.equal(what, observe(), want)

    def fail(self, message: str) -> None:
        self.failed += 1
        print(f"FAIL {self.section}: {message}", flush=True)
