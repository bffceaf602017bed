"""Runs pytest or unittest tests in one process, and reports each as it begins and ends.

src/judge/schedule/unit/process.rs describes what is read and written here.
"""

from __future__ import annotations

import gc
import importlib
import io
import os
import re
import signal
import sys
import time
import traceback
import unittest
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NoReturn

if TYPE_CHECKING:
    import pytest

LONGEST = 4000
NEEDS_PYTEST = r"(?m)\bpytest\b|^(async )?def test|^class Test\w*(\((object)?\))?:"
ASSERTIONS = {
    name: method
    for name, method in vars(unittest.TestCase).items()
    if name.startswith(("assert", "fail"))
}


class Judge:
    """Takes over the standard streams before any of the submission's code runs."""

    def __init__(self) -> None:
        key, limit, *lines = sys.stdin.buffer.read().decode().split("\n")
        self.key = key
        self.limit = float(limit)
        self.wanted = {line[5:] for line in lines if line.startswith("test ")}
        self.files = [line[5:] for line in lines if line.startswith("file ")]
        self.channel = os.dup(1)
        self.write = os.write
        self.started = 0.0
        nothing = os.open(os.devnull, os.O_RDWR)
        os.dup2(nothing, 0)
        os.dup2(nothing, 1)

    def send(self, kind: str, name: str = "", *texts: str) -> None:
        fields = [kind, name, f"{time.process_time() - self.started:.6f}"]
        fields += [text[-LONGEST:] for text in texts]
        escaped = (
            f.replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n") for f in fields
        )
        self.write(
            self.channel, ("\t".join([f"\n{self.key}", *escaped]) + "\n").encode(errors="replace")
        )

    def begin(self, name: str) -> None:
        self.send("begin", name)
        self.started = time.process_time()
        # The signal ends the process, also in the middle of a call into C.
        signal.setitimer(signal.ITIMER_PROF, self.limit)

    def stop_clock(self) -> None:
        signal.setitimer(signal.ITIMER_PROF, 0)

    def end(
        self, name: str, kind: str, message: str = "", trace: str = "", printed: str = ""
    ) -> None:
        self.stop_clock()
        present = vars(unittest.TestCase)
        if kind == "pass" and any(present.get(n) is not m for n, m in ASSERTIONS.items()):
            kind, message = "fail", "the assertions of unittest were replaced"
        self.send(kind, name, message[:LONGEST], trace, printed[:LONGEST])

    def wants(self, name: str) -> bool:
        return not self.wanted or name in self.wanted

    def finish(self) -> NoReturn:
        self.send("done")
        os._exit(0)


def label(name: str) -> str:
    return name.split("#")[0].replace(".py::", "::", 1).rsplit("/", 1)[-1]


class PytestPlugin:
    def __init__(self, judge: Judge) -> None:
        self.judge = judge
        self.names: dict[str, str] = {}
        self.parameters = ""
        self.result: tuple[str, str, str] | None = None
        self.printed = ""

    def pytest_load_initial_conftests(self) -> None:
        # Only now, so that no file of the submission's can pass for pytest or for a plugin.
        sys.path.insert(0, os.getcwd())
        gc.freeze()
        gc.enable()

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if collector.nodeid in self.judge.files:
            self.judge.send("begin", collector.nodeid)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.skipped:
            self.judge.end(report.nodeid, "skip")
        elif report.failed:
            lines = report.longreprtext.splitlines()
            errors = [line[1:].strip() for line in lines if line.startswith("E ")] or lines
            self.judge.end(report.nodeid, "error", "".join(errors[-1:]), report.longreprtext)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self.names[item.nodeid] = ""

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        # Parameters are numbered, since their values may vary, and may be hidden.
        seen: Counter[str] = Counter()
        for nodeid in self.names:
            function = nodeid.split("[")[0]
            seen[function] += 1
            self.names[nodeid] = f"{function}#{seen[function]}"
        session.items[:] = [it for it in session.items if self.judge.wants(self.names[it.nodeid])]
        for item in session.items:
            self.judge.send("found", self.names[item.nodeid], label(self.names[item.nodeid]))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.result, self.printed = None, ""
        self.parameters = f"with {nodeid.split('[', 1)[1][:-1]}: " if "[" in nodeid else ""
        self.judge.begin(self.names[nodeid])

    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> None:
        # Explaining a failure takes time that is not the test's.
        if call.excinfo is not None:
            self.judge.stop_clock()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.printed = report.capstdout + report.capstderr
        if self.result is not None and self.result[0] != "pass":
            return
        if report.failed:
            crash = getattr(report.longrepr, "reprcrash", None)
            message = str(crash.message if crash else report.longreprtext)
            kind = "fail" if message.startswith(("assert", "AssertionError", "Failed")) else "error"
            self.result = kind, self.parameters + message, report.longreprtext
        elif report.skipped:
            self.result = "skip", "", ""
        elif report.when == "call":
            self.result = "pass", "", ""

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self.judge.end(self.names[nodeid], *(self.result or ("skip", "", "")), self.printed)

    def pytest_sessionfinish(self) -> None:
        self.judge.finish()


def run_pytest(judge: Judge) -> None:
    gc.disable()
    try:
        import pytest
    except ImportError:
        judge.send("missing", sys.executable)
        judge.finish()
    for hook in PytestPlugin.pytest_load_initial_conftests, PytestPlugin.pytest_runtest_makereport:
        pytest.hookimpl(tryfirst=True)(hook)
    settings = [name for name in ("pytest.ini", "pyproject.toml") if os.path.exists(name)]
    unused = "cacheprovider faulthandler stepwise junitxml pastebin randomly xdist cov"
    options = "-qq --tb=short --color=no --rootdir=. --continue-on-collection-errors -o addopts="
    arguments = [*options.split(), "-c", *(settings[:1] or [os.devnull]), "--confcutdir=."]
    arguments += [f"-pno:{plugin}" for plugin in unused.split()]
    judge.send("begin")
    pytest.main([*arguments, *(f"./{file}" for file in judge.files)], [PytestPlugin(judge)])


def explained(error: BaseException) -> tuple[str, str, str]:
    if isinstance(error, unittest.SkipTest):
        return "skip", "", ""
    frames = traceback.extract_tb(error.__traceback__, limit=-50)
    own = [frame for frame in frames if frame.filename.startswith(os.getcwd())]
    summary = traceback.format_exception_only(type(error), error)
    kind = "fail" if isinstance(error, AssertionError) else "error"
    return kind, summary[-1], "".join(traceback.format_list(own) + summary)


class UnittestResult(unittest.TestResult):
    """What has happened to one test."""

    def __init__(self) -> None:
        super().__init__()
        self.own: tuple[str, str, str] | None = None
        # The last failure of a class's or a module's set-up, which keeps its tests from starting.
        self.fixture = "error", "its set-up failed", ""

    def note(self, test: object, result: tuple[str, str, str]) -> None:
        if not isinstance(test, unittest.TestCase):
            self.fixture = result
        elif self.own is None:
            self.own = result

    def addSuccess(self, test: unittest.TestCase) -> None:
        self.note(test, ("pass", "", ""))

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        self.note(test, explained(err[1]))

    def addFailure(self, test: unittest.TestCase, err: Any) -> None:
        self.addError(test, err)

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        if err is not None:
            self.addError(test, err)

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        self.note(test, ("skip", "", ""))

    def addExpectedFailure(self, test: unittest.TestCase, err: Any) -> None:
        self.addSkip(test, "")

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        self.note(test, ("fail", "it was expected to fail", ""))


def flattened(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        yield from flattened(test) if isinstance(test, unittest.TestSuite) else [test]


def load(judge: Judge, file: str) -> dict[str, unittest.TestCase]:
    judge.send("begin", file)
    folder, module = os.path.split(os.path.abspath(file)[:-3])
    while os.path.exists(f"{folder}/__init__.py") and folder != os.getcwd():
        folder, package = os.path.split(folder)
        module = f"{package}.{module}"
    sys.path.insert(0, folder)
    try:
        suite = unittest.TestLoader().loadTestsFromModule(importlib.import_module(module))
    except BaseException as error:  # noqa: BLE001 (an import may also exit)
        judge.end(file, *explained(error))
        return {}
    tests = {"::".join([file, *test.id().split(".")[-2:]]): test for test in flattened(suite)}
    return {name: test for name, test in tests.items() if judge.wants(name)}


def run_unittest(judge: Judge) -> None:
    sys.path.insert(0, os.getcwd())
    tests = {name: test for file in judge.files for name, test in load(judge, file).items()}
    for name in tests:
        judge.send("found", name, label(name))
    result = UnittestResult()

    class Announcing(unittest.TestSuite):
        """A test's turn includes any set-up of its class."""

        def __iter__(self) -> Iterator[unittest.TestCase]:
            for name, test in tests.items():
                printed = io.BytesIO()
                stream = io.TextIOWrapper(printed, "utf-8", "replace", write_through=True)
                sys.stdout = sys.stderr = stream
                result.own = None
                judge.begin(name)
                yield test
                text = "" if printed.closed else printed.getvalue().decode(errors="replace")
                judge.end(name, *(result.own or result.fixture), text)
            judge.finish()

    Announcing(tests.values()).run(result)


def is_unittest(file: str) -> bool:
    with open(file, encoding="utf-8") as source:
        text = source.read()
    return "unittest" in text and not re.search(NEEDS_PYTEST, text)


def main() -> None:
    judge = Judge()
    del sys.path[0]
    plain = all(map(is_unittest, judge.files)) and not os.path.exists("conftest.py")
    if judge.wanted:
        # Only pytest's names are numbered. What called for it may be in a test that was cut out.
        plain = plain and not any(re.search(r"#\d+$", name) for name in judge.wanted)
        files = {name.split("::")[0] for name in judge.wanted}
        judge.files = [file for file in judge.files if file in files]
    (run_unittest if plain else run_pytest)(judge)


main()
