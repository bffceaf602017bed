"""Compiles the script that its argument names, and forks a run of it for each input.

`forker.rs` describes what passes through the socket. A run ends as a usual one does only as far as that
decides its output and its status.
"""

import sys

# Under `-c` the path starts with the working folder, and for a script with the script's.
has_own_folder = sys.path[0] == ""
del sys.path[:has_own_folder]

import ast
import atexit
import gc
import os
import struct
import types

FIGURES = struct.Struct("5Q")
LENGTH = struct.Struct("Q")
# Only CPython closes a file, and so flushes it, as soon as nothing refers to it.
COUNTS_REFERENCES = sys.implementation.name == "cpython"


def import_ahead(script: ast.Module, folder: str) -> None:
    """Imports the standard modules that the script's top level does, which each run then has."""
    own = {name.partition(".")[0] for name in os.listdir(folder)}
    standard = set(getattr(sys, "stdlib_module_names", ())) - own
    for statement in script.body:
        names = []
        if isinstance(statement, ast.Import):
            names = [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom):
            names = [statement.module or ""]
        for name in standard.intersection(names):
            __import__(name)


def run(code: types.CodeType, script: types.ModuleType) -> None:
    try:
        exec(code, vars(script))  # noqa: S102
    except SystemExit as ending:
        if ending.code not in (None, 0) or isinstance(ending.code, float):
            raise
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()
    streams = [sys.stdout, sys.__stdout__ or sys.stdout]
    streams[0].flush()
    if COUNTS_REFERENCES:
        vars(script).clear()
        gc.collect()
    streams[1].flush()


def serve(code: types.CodeType, script: types.ModuleType) -> None:
    socket = os.dup(2)
    for stream in range(3):
        file = os.open(".", os.O_TMPFILE | os.O_RDWR, 0o600)
        os.dup2(file, stream)
        os.close(file)
    requests = os.fdopen(socket, "rb")
    os.write(socket, b"forker")
    if COUNTS_REFERENCES:
        gc.freeze()
    while True:
        given = requests.read(*LENGTH.unpack(requests.read(LENGTH.size)))
        for stream in range(3):
            os.ftruncate(stream, 0)
            os.lseek(stream, 0, os.SEEK_SET)
        os.pwrite(0, given, 0)
        child = os.fork()
        if child == 0:
            try:
                os.close(socket)
                run(code, script)
                os._exit(0)
            finally:
                os._exit(1)
        _, status, used = os.wait4(child, 0)
        output, errors = (os.pread(it, os.lseek(it, 0, os.SEEK_END), 0) for it in (1, 2))
        microseconds = int((used.ru_utime + used.ru_stime) * 1e6)
        figures = FIGURES.pack(status, microseconds, used.ru_maxrss, len(output), len(errors))
        os.write(socket, figures + output + errors)


def main() -> None:
    del sys.argv[0]
    path = sys.argv[0]
    with open(path, "rb") as source:
        parsed = ast.parse(source.read(), path)
    folder = os.path.dirname(os.path.realpath(path))
    import_ahead(parsed, folder)
    sys.path[:0] = [folder] * has_own_folder
    script = sys.modules["__main__"] = types.ModuleType("__main__")
    vars(script).update(__file__=path, __builtins__=sys.modules["builtins"])
    serve(compile(parsed, path, "exec", dont_inherit=True), script)


main()
