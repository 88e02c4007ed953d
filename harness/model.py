"""The frozen records that flow from loading a course to running its entries."""

from collections.abc import Callable, Generator
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

KIB = 1 << 10
MIB = 1 << 20
SOURCE_LIMIT = 128 * KIB
CASE_LIMIT = 64 * MIB
COURSE_FORMAT = 1

Measure = Literal["chars", "bytes"]
Verdict = Literal[
    "pass",
    "wrong",
    "crash",
    "timeout",
    "memory",
    "output-limit",
    "compile-error",
    "flaky",
    "rejected",
    "skipped",
    "error",
]


class Language(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A row of languages.toml; docs/languages.md explains the keys."""

    name: str
    title: str
    extensions: tuple[str, ...] = ()
    programs: tuple[str, ...]
    compilers: tuple[str, ...] = ()
    search: tuple[str, ...] = ()
    not_beside: dict[str, str] = {}
    family: str = ""
    probe: tuple[str, ...] = ("--version",)
    version: str = r"\d+(?:\.\d+)+"
    compile: tuple[str, ...] = ()
    run: tuple[str, ...] = ("{program}", "{flags}", "{source}")
    env: dict[str, str] = {}
    read: tuple[str, ...] = ()
    address_space: bool = True
    out_of_memory: str = ""
    warm: str = ""
    call: tuple[str, ...] = ()
    echo: str = ""
    install: str = ""

    @property
    def file_name(self) -> str:
        """Every source runs under this name, so that its own name carries no data."""
        return "entry." + (self.extensions[0] if self.extensions else "txt")


class Limits(Struct, frozen=True):
    """What one run may use. Sizes are in bytes."""

    seconds: float = 5.0
    memory: int = 1024 * MIB
    output: int = 8 * MIB
    scratch: int = 64 * MIB
    tasks: int = 64  # processes and threads together


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The keys of hole.toml."""

    title: str = ""
    par: Annotated[int, Meta(ge=0)] | None = None
    by: Measure = "chars"
    compare: Literal["lines", "exact", "tokens"] = "lines"
    ignore_case: bool = False
    float_tolerance: Annotated[float, Meta(ge=0, le=1e9)] | None = None
    clean_exit: bool = False
    raw_source: bool = False
    raw_cases: bool = False
    time_limit: Annotated[float, Meta(gt=0, le=86_400)] = 5
    memory_limit: Annotated[float, Meta(ge=16, le=1 << 20)] = 1024
    output_limit: Annotated[float, Meta(gt=0, le=1024)] = 8
    generated: Annotated[int, Meta(ge=0, le=100_000)] = 20
    languages: tuple[str, ...] = ()
    forbid: tuple[str, ...] = ()
    function: str = ""
    points: Annotated[int, Meta(gt=0)] | None = None

    @property
    def limits(self) -> Limits:
        return Limits(self.time_limit, int(self.memory_limit * MIB), int(self.output_limit * MIB))


class Hooks(Struct, frozen=True):
    """The functions of hole.py, wrapped to take bytes and to raise only CourseError."""

    generate: Callable[[Any], bytes] | None = None
    validate: Callable[[bytes], str | None] | None = None  # the objection, if any
    explain: Callable[[bytes], str] | None = None
    focus: Callable[[bytes, int], bytes] | None = None
    check: Callable[[bytes, bytes, bytes], str | None] | None = None  # the objection, if any


class Hole(Struct, frozen=True, kw_only=True):
    name: str
    folder: Path
    data: Path
    settings: Settings = Settings()
    hooks: Hooks = Hooks()
    reference: Path | None = None
    kattis: bool = False

    @property
    def title(self) -> str:
        return self.settings.title or self.name


class Case(Struct, frozen=True):
    name: str
    input: bytes
    answer: bytes | None = None  # None until the reference has given it
    args: tuple[str, ...] = ()
    seed: int | None = None  # set on a generated case


class DeferredCase(Struct, frozen=True):
    """A case that stays on disk until it is run, so that a large hole need not fit in memory."""

    name: str
    size: int
    has_answer: bool
    load: Callable[[], Case]


PlannedCase = Case | DeferredCase


def opened(case: PlannedCase) -> Case:
    return case if isinstance(case, Case) else case.load()


class Solution(Struct, frozen=True, kw_only=True):
    """A program. `source` is exactly what is counted and run."""

    file: str
    golfer: str
    variant: str = ""
    language: str
    flags: tuple[str, ...] = ()
    source: bytes
    chars: int
    bytes: int
    notes: tuple[str, ...] = ()
    submitted: str | None = None  # ISO 8601, in UTC
    refusal: str = ""  # why it cannot be judged at all
    trusted: bool = False  # the user chose it, so it may run where there is no sandbox

    def length(self, by: Measure) -> int:
        return self.chars if by == "chars" else self.bytes


class Input(Struct, frozen=True):
    stdin: bytes
    args: tuple[str, ...] = ()


class Job(Struct, frozen=True, kw_only=True):
    """A program and a batch of inputs. It holds no host path and no answer."""

    language: Language
    version: str
    source: bytes
    flags: tuple[str, ...] = ()
    limits: Limits = Limits()
    inputs: tuple[Input, ...]
    hash_seed: int = 0
    function: str = ""
    cold: bool = False


class Run(Struct, frozen=True, array_like=True):
    """What one process did with one input."""

    stdout: bytes = b""
    stderr: bytes = b""
    status: int = 0  # negative: ended by that signal
    seconds: float = 0.0
    stopped: Verdict | None = None  # set when the runner ended it, or could not start it
    why: str = ""
    warm: bool = False


# A runner yields a Run for each input, lazily, so that its caller can stop at a failure.
# It raises Cancelled soon after `unwanted()` turns true.
Unwanted = Callable[[], bool]
Runs = Generator[Run, None, None]
Runner = Callable[[Job, Unwanted], Runs]


def group_of(case_name: str) -> str:
    """A case's first folder; cases outside any folder share the group "main"."""
    group, slash, _ = case_name.partition("/")
    return group if slash else "main"


def is_secret(case_name: str) -> bool:
    return "secret" in case_name.lower().split("/")[:-1]
