"""Makes the pictures in this folder, with the `minos` and the `chromium` on the PATH.

python3 docs/pictures/make.py
"""

import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

PICTURES = Path(__file__).resolve().parent
DOCS = PICTURES.parent
CLASS = DOCS.parent / "examples/class/submissions"
# The page opens at the first student who is unmarked, so those before this one get full points.
SHOWN = 11
MARKED = "[rubrics.style]\nitems = []\n"
COMMENTED = """[[comments]]
text = "These two loops also reach the four diagonal neighbours."
file = "sample-11.py"
lines = [7, 8]
"""


def files_of(guide: str) -> list[tuple[str, str]]:
    """The name and the text of each file that a guide has its reader write."""
    text = (DOCS / "guides" / guide).read_text()
    return re.findall(r"(?ms)^```\w+ (?:file|append)=(\S+)\n(.*?)^```$", text)


def minos(folder: Path, *args: str) -> None:
    subprocess.run(["minos", "-q", *args], cwd=folder, check=True)


def shoot(address: str, name: str, size: str) -> None:
    with tempfile.TemporaryDirectory() as profile:
        # Chromium's own sandbox does not start as root, and these pages are ours.
        flags = ["--headless", "--no-sandbox", "--hide-scrollbars", f"--user-data-dir={profile}"]
        shot = [
            f"--window-size={size}",
            "--virtual-time-budget=5000",
            f"--screenshot={PICTURES / name}",
        ]
        subprocess.run(["chromium", *flags, *shot, address], check=True, capture_output=True)


def statement(folder: Path) -> None:
    # The guide's first judge.toml is the problem's, so it is written last.
    for name, text in reversed(files_of("round.md")):
        (folder / name).write_text(text)
    (folder / "cases/sample").mkdir(parents=True)
    (folder / "cases/sample/01.in").write_text("4\n170 152 181 167\n")
    minos(folder, "generate")
    minos(folder, "export", "statement", "--out", "statement.html")
    shoot((folder / "statement.html").as_uri(), "statement.png", "760,800")


def marking(folder: Path) -> None:
    shutil.copytree(DOCS.parent / "cases", folder / "cases")
    shutil.copytree(DOCS.parent / "solutions", folder / "solutions")
    _, rubric = files_of("class.md")[0]
    (folder / "judge.toml").write_text(f"{(DOCS.parent / 'judge.toml').read_text()}\n{rubric}")
    minos(folder, "grade", str(CLASS), "--out", "results")
    marks = folder / "results/marks/students"
    marks.mkdir(parents=True, exist_ok=True)
    for number in range(1, SHOWN + 1):
        student = f"sample-{number:02}"
        given = COMMENTED if number == SHOWN else MARKED
        (marks / f"{student}.toml").write_text(f'format = 1\nid = "{student}"\n{given}')
    command = ["minos", "mark", "results", "--no-open"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            shoot(server.stdout.readline().strip(), "marking.png", "1400,760")
        finally:
            server.send_signal(signal.SIGINT)


if __name__ == "__main__":
    for picture in (statement, marking):
        with tempfile.TemporaryDirectory() as scratch:
            picture(Path(scratch))
