"""Rejects Swift API that is too new for iOS 16 and macOS 13, which a Linux build does not notice.

Usage: too_new_api.py FILE...

It reads text, not types, so it knows each API only by its usual spellings.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

BANNED = {
    "Synchronization (Mutex, Atomic)": r"\b(Synchronization|Mutex|Atomic|AtomicLazyReference)\b",
    "Int128": r"\bU?Int128\b",
    # The attoseconds in a duration's components are as old as Duration.
    "Duration.attoseconds": r"(?<![cC]omponents)\.attoseconds\b|(\bDuration|\.init)\(\s*attoseconds:",
    "AsyncSequence.Failure": r"\b(AsyncSequence|AsyncIteratorProtocol)(\.Failure\b|<)",
    "next(isolation:)": r"\bnext\(\s*isolation\b",
    "a discarding task group": r"DiscardingTaskGroup\b",
}
COMMENT_OR_STRING = r'//[^\n]*|/\*.*?\*/|(#+)".*?"\1|""".*?"""|"(?:\\.|[^"\\\n])*"'
OBSERVATION = r"\b(Observable|Observations|ObservationRegistrar|withObservationTracking)\b"
# Observation came with iOS 17. The attribute may stand before @available or after it.
AVAILABLE = r"(@\w+\s+)*[@#]available\([^)]*\biOS (1[7-9]|[2-9]\d)[^{}]*\{"


def code_of(source: str) -> str:
    """Blanks out comments and strings, keeping every offset."""
    return re.sub(COMMENT_OR_STRING, lambda match: re.sub(r".", " ", match[0]), source, flags=re.DOTALL)


def partner(code: str, offset: int) -> int:
    """The offset of the bracket that matches the "{" or ")" at an offset."""
    other, end, step = ("}", len(code), 1) if code[offset] == "{" else ("(", -1, -1)
    depth = 0
    for index in range(offset, end, step):
        depth += (code[index] == code[offset]) - (code[index] == other)
        if depth == 0:
            return index
    return offset


def uses(code: str) -> Iterator[tuple[int, str]]:
    """The offset and name of each use of a banned API."""
    for name, pattern in BANNED.items():
        yield from ((match.start(), name) for match in re.finditer(pattern, code))

    # Publishers and results have a Failure too, so only those of async sequences count.
    sequences = re.findall(r"\b(\w+)\s*:\s*(?:\w+\s*&\s*)*Async(?:Sequence|IteratorProtocol)\b", code)
    for match in re.finditer(r"\b(\w+)\.Failure\b", code):
        if match[1] in (*sequences, "AsyncIterator"):
            yield match.start(), "AsyncSequence.Failure"

    # A declaration may have typed throws. Only a function type needs the newer runtime.
    for match in re.finditer(r"\)\s*(async\s+)?throws\s*\(", code):
        before = code[: partner(code, match.start())]
        if not re.search(r"\b(func\s+[^\s(<]+|func\s+<\S*|init[?!]?)\s*(<[^(){}]*>)?\s*\Z", before):
            yield match.start(), "a typed-throws function type"

    guarded = [range(match.start(), partner(code, match.end() - 1)) for match in re.finditer(AVAILABLE, code)]
    for match in re.finditer(OBSERVATION, code):
        if not any(match.start() in span for span in guarded):
            yield match.start(), "Observation outside @available"


def main(paths: list[str]) -> int:
    """Reports each use, and gives the exit status."""
    status = 0
    for path in paths:
        code = code_of(Path(path).read_text(encoding="utf-8"))
        for offset, name in sorted(uses(code)):
            line = code.count("\n", 0, offset) + 1
            print(f"{path}:{line}: error: {name} is too new for iOS 16 and macOS 13")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
