"""Which parts of the file system a confined run may read."""

import os
import sys
import threading
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from msgspec import Struct

from harness.languages.table import DRIVERS
from harness.sandbox.launcher import INSIDE, launcher_python

_PROGRAM_FOLDERS = ("bin", "lib", "lib32", "lib64", "libexec", "include", "share")
_SYSTEM = (
    *(f"{root}/{name}" for root in ("", "/usr", "/usr/local") for name in _PROGRAM_FOLDERS),
    *(
        "/etc/ld.so.cache",
        "/etc/alternatives",
        "/etc/mime.types",
        "/etc/services",
        "/etc/protocols",
        "/nix/store",
    ),
)
_MACOS = (
    "/System",
    "/Library/Frameworks",
    "/Library/Developer",
    "/opt/homebrew",
    "/usr/local/Cellar",
    "/usr/local/opt",
    "/Applications/Xcode.app",
    "/private/var/db",
)
_MAX_LINKS = 40
_planning = threading.Lock()

# A language row may ask for this. It is another file for each run, so the launcher grants it.
OWN_MAPS = "/proc/self/maps"


class Needs(Struct, frozen=True):
    """What a runtime reads, besides the system's own folders."""

    readable: tuple[str, ...] = ()
    searched: tuple[str, ...] = ()  # where it looks for modules, which it must be able to list
    withheld: tuple[str, ...] = ()


class Access(Struct, frozen=True):
    """Real paths. Of those that contain a file, the deepest decides; the rest is unreadable."""

    readable: tuple[str, ...]
    hidden: tuple[str, ...]  # only those that lie within something readable
    links: tuple[tuple[str, str], ...]  # symbolic links on the way, and what each says
    listable: tuple[str, ...]  # folders that an interpreter must be able to list
    own_maps: bool


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def installation_of(executable: str) -> list[str]:
    """What a program probably needs: itself, and the usual folders beside its `bin`."""
    real = os.path.realpath(executable)
    folder = os.path.dirname(real)
    prefix, home = os.path.dirname(folder), os.path.realpath(os.path.expanduser("~"))
    names: tuple[str, ...] = _PROGRAM_FOLDERS
    if os.path.basename(folder) != "bin":
        names = ()
    elif prefix in (home, f"{home}/.local"):  # its bin and share hold personal files
        names = ("lib",)
    return [executable, *(os.path.join(prefix, name) for name in names)]


def plan_access(needs: Needs, private: tuple[str, ...]) -> Access:
    """Let a run read the system and what its runtime needs, but nothing private within them."""
    with _planning:  # so that workers who start together share one plan
        return _plan_access(needs, private)


@cache
def _plan_access(needs: Needs, private: tuple[str, ...]) -> Access:
    needed = [path for path in needs.readable if path not in needs.withheld]
    private += needs.withheld
    wanted = [*_SYSTEM, *installation_of(launcher_python()), str(INSIDE), str(DRIVERS), *needed]
    if sys.platform == "darwin":
        wanted += _MACOS
    wanted = [path for path in dict.fromkeys(wanted) if path != OWN_MAPS and os.path.exists(path)]
    target_of = cache(_link_target)  # the paths share most of their steps
    resolved = [_resolve(path, target_of) for path in wanted]
    allowed = {real for real, _ in resolved}
    # Any copy of this package on an interpreter's path holds the bundled answers.
    copies = [os.path.join(path, "harness", "_bundled") for path in needed]
    denied = {os.path.realpath(path) for path in (*private, *copies) if os.path.exists(path)}

    readable: list[str] = []
    hidden: list[str] = []
    for path in sorted(allowed | denied):  # a folder comes before what it holds
        visible = _is_visible(path, readable, hidden)
        if path in allowed and not visible:
            readable.append(path)
        elif path not in allowed and visible:
            hidden.append(path)
    links = {link: target for _, followed in resolved for link, target in followed}
    return Access(
        tuple(readable),
        tuple(hidden),
        tuple(item for item in links.items() if not _is_visible(item[0], readable, hidden)),
        tuple(map(os.path.realpath, needs.searched)),
        OWN_MAPS in needed,
    )


def _is_visible(path: str, readable: Iterable[str], hidden: Iterable[str]) -> bool:
    def depth(folders: Iterable[str]) -> int:
        return max((len(folder) for folder in folders if is_within(path, folder)), default=0)

    return depth(readable) > depth(hidden)


def _resolve(path: str, target_of: Callable[[str], str]) -> tuple[str, list[tuple[str, str]]]:
    """The real path, and each symbolic link that is followed on the way to it."""
    reached, remaining = "/", str(Path(path).absolute()).split("/")
    links: list[tuple[str, str]] = []
    while remaining and len(links) < _MAX_LINKS:
        step = os.path.normpath(os.path.join(reached, remaining.pop(0)))
        if not (target := target_of(step)):
            reached = step
            continue
        links.append((step, target))
        remaining[:0] = target.split("/")
        if target.startswith("/"):
            reached = "/"
    return reached, links


def _link_target(path: str) -> str:
    try:
        return os.readlink(path)
    except OSError:
        return ""
