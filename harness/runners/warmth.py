"""When a warm server is exact and worth starting, and what it may import ahead."""

import re
import sys

from harness.model.job import Job
from harness.sandbox.tiers import Sandbox

# A server costs about one more start than a fresh process does.
FEWEST_INPUTS = 3

# These can see the server's traces: its objects, its exit handler, or the modules it imported.
_LOOKS_INSIDE = re.compile(
    rb"\bgc\b|__subclasses__|set(?:trace|profile)|monitoring|addaudithook|\bmodules\b"
    rb"|_ncallbacks|_run_exitfuncs|getallocatedblocks|/proc/"
    rb"|\bid\("  # every fork has the same addresses
    rb"|PK\x05\x06"  # and CPython would run this as a zip file
)
# CPython may take such a file for bytecode, or run a codec on it. Neither belongs in the server.
_NOT_PLAIN = re.compile(rb"[\x00-\x08\x0b-\x1f]|coding")
_LONGEST_COMPILED_AHEAD = 4096
# Importing these does nothing that a program can observe. `random` reseeds itself after a fork.
_PRELOADABLE = frozenset(
    [
        "base64",
        "bisect",
        "calendar",
        "cmath",
        "collections",
        "copy",
        "datetime",
        "decimal",
        "fractions",
        "functools",
        "heapq",
        "itertools",
        "json",
        "math",
        "operator",
        "random",
        "re",
        "statistics",
        "string",
        "struct",
        "textwrap",
        "unicodedata",
        "zlib",
    ]
)
_DRIVERS_IMPORT = ("ast", "importlib.machinery", "json", "numbers")
_IMPORT = re.compile(rb"\bimport ([\w, ]+)|\bfrom (\w+) import|__import__\(.(\w+)")


def can_run_warm(job: Job, sandbox: Sandbox) -> bool:
    return (
        bool(job.language.warm and re.match(job.language.warm, job.version))
        and sys.platform == "linux"
        and sandbox.supervised
        and not (job.cold or job.flags)
        and all(given.args == arguments(job) for given in job.inputs)
        and not _LOOKS_INSIDE.search(job.source)
    )


def arguments(job: Job) -> tuple[str, ...]:
    """Those that a server starts with. Only a driver's are the same for every case."""
    return job.inputs[0].args if job.command and job.inputs else ()


def compiled_ahead(job: Job) -> dict[str, bytes] | None:
    """The files with which a server may compile its script once, for all of its forks."""
    if job.command:  # the script is a driver
        return {}
    is_plain = len(job.source) <= _LONGEST_COMPILED_AHEAD and not _NOT_PLAIN.search(job.source)
    return {job.language.file_name: job.source} if is_plain and not job.family else None


def preloads(job: Job) -> tuple[str, ...]:
    """The standard modules that the source imports itself."""
    words = b" ".join(b" ".join(groups) for groups in _IMPORT.findall(job.source))
    names = [name for name in re.findall(r"\w+", words.decode()) if name in _PRELOADABLE]
    if job.command:
        names += _DRIVERS_IMPORT
    if not job.version.startswith(("3.11.", "3.12.")):
        names += ["traceback", "ast", "tokenize"]  # since 3.13, printing a traceback imports these
    return tuple(dict.fromkeys(names))
