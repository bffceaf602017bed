"""Starts a submission with standard input in one file, and prints another when it ends."""

import atexit
import gc
import io
import os
import shutil
import sys
import types


def print_output(name: str, judged: int) -> None:
    # A submission need not close its file.
    for thing in gc.get_objects():
        if isinstance(thing, (io.TextIOWrapper, io.BufferedWriter)):
            try:
                thing.flush()
            except (OSError, ValueError):
                continue
    if os.path.exists(name):
        with open(name, "rb") as written, open(judged, "wb") as output:
            shutil.copyfileobj(written, output)


def start(input_file: str, output_file: str, entry: str) -> None:
    """An empty file name leaves that stream alone. With no entry, the one other file is run."""
    here, own = os.path.split(os.path.abspath(__file__))
    if input_file:
        with open(input_file, "wb") as file:
            shutil.copyfileobj(sys.stdin.buffer, file)
    if output_file:
        if os.path.exists(output_file):
            os.remove(output_file)
        atexit.register(print_output, output_file, os.dup(1))
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    others = [name for name in os.listdir(here) if name.endswith(".py") and name != own]
    entry = entry or (others[0] if len(others) == 1 else "solution.py")
    with open(os.path.join(here, entry), "rb") as source:
        code = compile(source.read(), entry, "exec")
    # The module must outlive this call, as a script's does, for the threads that it starts.
    sys.modules["named_files"] = sys.modules["__main__"]
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    module.__file__ = os.path.join(here, entry)
    exec(code, module.__dict__)  # noqa: S102 - running the solution is this file's job
