"""Runs each `console` block of the given pages, and holds the page to what is printed.

A page's commands run in order, in one fresh copy of the repository. A line `...` stands for any
lines. With MINOS_UPDATE=1, output that has no such line is written back.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

BLOCK = re.compile(r"(?<=```console\n).*?(?=```)", re.DOTALL)
STEP = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
VARYING = [
    (r"[\d.]+ (µs|ms|s|KiB|MiB)\b", "FIGURE"),
    (r"(?m)^ *(slowest|peak memory) .*$", r"\1"),
    (r"sandbox:? +(full|none|partial.*)", "sandbox"),
    (r" +", " "),
]


def steady(text: str) -> str:
    """Leaves out what differs between runs and machines."""
    for pattern, replacement in VARYING:
        text = re.sub(pattern, replacement, text)
    return text


def fits(shown: str, printed: str) -> bool:
    parts = re.split(r"(?m)^\.\.\.\n", steady(shown))
    return re.fullmatch("(?:.*\n)*".join(map(re.escape, parts)), steady(printed)) is not None


class Page:
    def __init__(self, path: Path, scratch: Path) -> None:
        self.path = path
        self.folder = scratch / "minos"
        self.is_true = True
        for name in subprocess.check_output(["git", "ls-files"], text=True).splitlines():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(name, self.folder / name)
        (scratch / "bin").mkdir()
        (scratch / "bin/minos").symlink_to(os.environ["MINOS"])
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("GITHUB_")}
        self.env["PATH"] = f"{scratch / 'bin'}:{self.env['PATH']}"

    def step(self, found: re.Match[str]) -> str:
        command, shown = found.groups()
        if command.startswith("cd "):
            self.folder /= command[3:]
            return found.group()
        printed = subprocess.run(
            ["bash", "-c", f"exec 2>&1; {command}"],
            cwd=self.folder,
            env=self.env,
            stdout=subprocess.PIPE,
            text=True,
            check=False,
        ).stdout
        if fits(shown, printed):
            return found.group()
        print(f"{self.path}: `{command}` prints\n{printed}\nand the page shows\n{shown}")
        self.is_true = False
        return found.group() if "...\n" in shown else f"$ {command}\n{printed}"


def check(path: Path) -> bool:
    text = path.read_text()
    if not BLOCK.search(text):
        return True
    with tempfile.TemporaryDirectory() as scratch:
        page = Page(path, Path(scratch))
        current = BLOCK.sub(lambda block: STEP.sub(page.step, block.group()), text)
    if os.environ.get("MINOS_UPDATE"):
        path.write_text(current)
    print(f"{path}: {'true' if page.is_true else 'stale'}")
    return page.is_true


def has_every_flag(reference: Path) -> bool:
    commands = "judge solve generate stress verify grade report init export doctor"
    helps = [subprocess.check_output([os.environ["MINOS"], it, "-h"]) for it in commands.split()]
    flags = set(re.findall(r"(?m)^ +(?:-\w, )?(--[\w-]+)", b"".join(helps).decode()))
    missing = flags - {"--help", *re.findall(r"--[\w-]+", reference.read_text())}
    print(f"{reference}: {len(flags)} flags, missing {sorted(missing)}")
    return bool(flags) and not missing


if __name__ == "__main__":
    results = [check(Path(name)) for name in sys.argv[1:]]
    results.append(has_every_flag(Path("docs/commands.md")))
    sys.exit(0 if all(results) else 1)
