"""Shows that the too-new-API check fails for each banned item, and passes what only looks like one."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CHECK = Path(__file__).resolve().parents[2] / "scripts/lib/too_new_api.py"
AVAILABLE = "@available(iOS 17, macOS 14, *)"

BANNED = [
    ("import Synchronization", "Synchronization"),
    ("let lock = Mutex(0)", "Mutex"),
    ('let url = "a://b"; let count: Atomic<Int>', "Atomic"),
    ("let wide: Int128", "Int128"),
    ("let wide = UInt128(1)", "Int128"),
    ("let tiny = delay.attoseconds", "Duration.attoseconds"),
    ("let delay = Duration(attoseconds: 1)", "Duration.attoseconds"),
    ("func f() -> some AsyncSequence<Int, Never> {}", "AsyncSequence.Failure"),
    ("func f<S: Sendable & AsyncSequence>(_: S) where S.Failure == Never {}", "AsyncSequence.Failure"),
    ("await iterator.next(isolation: nil)", "next(isolation:)"),
    ("func next(isolation actor: isolated (any Actor)?) {}", "next(isolation:)"),
    ("await withDiscardingTaskGroup { _ in }", "discarding task group"),
    ("try await withThrowingDiscardingTaskGroup { _ in }", "discarding task group"),
    ("func f(_ body: () throws(E) -> Void) {}", "typed-throws"),
    ("let load: @Sendable (Int, (A, B)) async\n  throws(E) -> Int", "typed-throws"),
    ("@Observable final class Model {}", "Observation"),
    (AVAILABLE + " class A {}\nfunc f() { withObservationTracking {} }", "Observation"),
    ("@available(iOS 16, *) @Observable final class Model {}", "Observation"),
]
ALLOWED = [
    '// Mutex\nlet name = "Int128"',
    "var lock = pthread_mutex_t()",
    "let tiny = delay.components.attoseconds",
    "func f<S: Subscriber>(_: S) where S.Failure == Never {}",
    "func f<T>(_ body: (T) -> Void) async throws(E) -> T {}",
    "init(text: String) throws(E) {}",
    AVAILABLE + "\n@MainActor @Observable\nfinal class Model { func f() { withObservationTracking {} } }",
    "@Observable " + AVAILABLE + " final class Model {}",
]


def check(source):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "Sample.swift")
        file.write_text(source, encoding="utf-8")
        return subprocess.run([sys.executable, CHECK, file], capture_output=True, text=True, check=False)


class TooNewAPITests(unittest.TestCase):
    def test_rejects_each_banned_item(self):
        for source, name in BANNED:
            with self.subTest(source):
                result = check(source)
                self.assertEqual(result.returncode, 1)
                self.assertIn(name, result.stdout)

    def test_allows_what_only_looks_banned(self):
        for source in ALLOWED:
            with self.subTest(source):
                result = check(source)
                self.assertEqual((result.returncode, result.stdout), (0, ""))


if __name__ == "__main__":
    unittest.main()
