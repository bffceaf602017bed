"""Ranks disguised copies among independent maze solutions, by minos and by two other tools.

Fails unless minos lists every copy and no independent pair.
"""

import builtins
import importlib
import itertools
import json
import keyword
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

Scores = dict[frozenset[str], float]

LIBRARY = """char int void unsigned static const struct typedef sizeof define enum
    main printf scanf fgets getchar memset stdin EOF NULL sys heapq deque"""
FIXED = {*keyword.kwlist, *dir(builtins), *LIBRARY.split()}
WORD = re.compile(r"""^(?:#include|import|from).*|"[^"]*"|'[^']*'|\.\w+|\w+""", re.MULTILINE)


def rename(code: str, _language: str) -> str:
    names: dict[str, str] = {}

    def swap(found: re.Match[str]) -> str:
        word = found.group()
        is_name = word.isidentifier() and word not in FIXED
        return names.setdefault(word, f"v{len(names)}") if is_name else word

    return WORD.sub(swap, code)


def reformat(code: str, language: str) -> str:
    code = code.replace(", ", ",").replace(" = ", "=").replace("    ", "\t")
    if language == "py":
        return code.replace("\n", "  # checked\n\n")
    return code.replace(" {\n", "\n{\n").replace(";\n", "; /* checked */\n\n")


def reorder(code: str, language: str) -> str:
    head, *parts = re.split(r"\n\n\n" if language == "py" else r"\n\n(?=\w.*\()", code)
    return "\n\n\n".join([head, *reversed(parts)])


def pad(code: str, language: str) -> str:
    """Puts a useless statement after every fourth one."""
    lines, statements = [], itertools.count(1)
    for line in code.splitlines():
        lines.append(line)
        indent = line[: len(line) - len(line.lstrip())]
        ends = not line.endswith(":") if language == "py" else line.endswith(";")
        if indent and ends and next(statements) % 4 == 0:
            lines.append(f"{indent}spare = {len(code) + len(lines)};")
    return "\n".join(lines) + "\n"


def all_but_padding(code: str, language: str) -> str:
    return reformat(rename(reorder(code, language), language), language)


def everything(code: str, language: str) -> str:
    return all_but_padding(pad(code, language), language)


DISGUISES: list[Callable[[str, str], str]] = [
    rename,
    reformat,
    reorder,
    all_but_padding,
    everything,
]


def originals() -> list[Path]:
    samples = Path("examples/class/submissions")
    found = [path for path in samples.glob("sample-*") if path.suffix in (".c", ".py")]
    found = [path for path in found if path.stem not in ("sample-15", "sample-16")]
    return sorted([*found, Path("solutions/bfs.c"), Path("solutions/bfs.py")])


def by_minos(folder: Path) -> Scores:
    cases = folder.with_name("cases")
    cases.mkdir()
    (cases / "1.in").touch()
    (cases / "1.ans").touch()
    command = [sys.argv[1], "grade", "class", "--out", "out", "--cases", "cases"]
    command += ["--shard", "1/100", "--report", "json"]
    result = json.loads(subprocess.check_output(command, cwd=folder.parent))
    return {frozenset((pair["a"], pair["b"])): pair["similarity"] for pair in result["similar"]}


def by_copydetect(folder: Path) -> Scores:
    tool = importlib.import_module("copydetect")
    prints = {path.stem: tool.CodeFingerprint(str(path), 25, 1) for path in folder.iterdir()}
    pairs = itertools.combinations(prints, 2)
    return {frozenset((a, b)): max(tool.compare_files(prints[a], prints[b])[1]) for a, b in pairs}


def by_compare50(folder: Path) -> Scores:
    tool = importlib.import_module("compare50")
    structure = importlib.import_module("compare50.passes").structure
    clean = importlib.import_module("compare50._data").Preprocessor(structure.preprocessors)
    files = sorted(folder.iterdir())
    sent = [tool.Submission(folder, [path.name], preprocessor=clean) for path in files]
    ranked = tool.rank(sent, [], set(), structure, n=len(files) ** 2)
    sides = [(one.sub_a.files[0].name.stem, one.sub_b.files[0].name.stem) for one in ranked]
    return {frozenset(pair): one.score for pair, one in zip(sides, ranked, strict=True)}


def measure(disguise: Callable[[str, str], str]) -> bool:
    """Prints how many copies each tool ranks above every independent pair."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "class")
        folder.mkdir()
        copies = set()
        for number, path in enumerate(originals()):
            code = path.read_text()
            (folder / f"{number}-own{path.suffix}").write_text(code)
            (folder / f"{number}-copy{path.suffix}").write_text(disguise(code, path.suffix[1:]))
            copies.add(frozenset((f"{number}-own", f"{number}-copy")))
        tools = {"minos": by_minos, "compare50": by_compare50, "copydetect": by_copydetect}
        scores = {name: tool(folder) for name, tool in tools.items()}
    line = f"{disguise.__name__:16}"
    for name, pairs in scores.items():
        bar = max((score for pair, score in pairs.items() if pair not in copies), default=0)
        line += f"  {name} {sum(pairs.get(pair, 0) > bar for pair in copies)}/{len(copies)}"
    lowest = min(scores["minos"].get(pair, 0) for pair in copies)
    print(f"{line}  (minos: lowest copy {lowest}, {len(scores['minos'].keys() - copies)} others)")
    return set(scores["minos"]) == copies


if __name__ == "__main__":
    passed = [measure(disguise) for disguise in DISGUISES]
    sys.exit(0 if all(passed) else 1)
