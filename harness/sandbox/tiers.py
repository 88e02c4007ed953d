"""How each tier confines a box: a wrapper command, Landlock rules, or both empty."""

import os
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from harness.model.job import Limits
from harness.model.sizes import MIB
from harness.sandbox.access import Access, is_within

Tier = Literal["bubblewrap", "landlock", "seatbelt", "off"]

_DEVICES = ("/dev/zero", "/dev/random", "/dev/urandom")

# Landlock's rights.
_WRITE_FILE, _LIST, _TRUNCATE = 1 << 1, 1 << 3, 1 << 14
_READ = 1 << 0 | 1 << 2 | _LIST
_ALL_BUT_DEVICES_AND_SOCKETS = (1 << 15) - 1 & ~(1 << 6 | 1 << 9 | 1 << 11)


class Sandbox(Struct, frozen=True):
    """The confinement in force."""

    tier: Tier
    private: tuple[str, ...] = ()  # paths that no run may read
    supervised: bool = True  # False where the kernel will not give us a seccomp listener
    bwrap: str = ""

    @property
    def filtered(self) -> bool:
        return self.tier in ("bubblewrap", "landlock")


class Enclosure(Struct, frozen=True):
    root: str  # where a run finds the box's `program` and `scratch` folders
    wrapper: tuple[str, ...] = ()
    landlock: tuple[tuple[str, int], ...] = ()


def enclose(sandbox: Sandbox, access: Access, root: str, limits: Limits) -> Enclosure:
    match sandbox.tier:
        case "bubblewrap":
            return Enclosure("/golf", (sandbox.bwrap, *_bubblewrap_options(access, root, limits)))
        case "landlock":
            return Enclosure(root, landlock=tuple(_landlock_rules(access, root)))
        case "seatbelt":
            return Enclosure(root, ("/usr/bin/sandbox-exec", "-p", seatbelt_profile(access, root)))
        case "off":
            return Enclosure(root)


def _bubblewrap_options(access: Access, root: str, limits: Limits) -> Iterator[str]:
    yield from ("--unshare-all", "--as-pid-1", "--hostname", "golf")
    # The launcher needs this one to choose the first pid, and then drops it.
    yield from ("--cap-drop", "ALL", "--cap-add", "CAP_SYS_ADMIN")
    covers = [path for path in access.hidden if os.path.isdir(path)]
    for path in sorted(access.readable + access.hidden):
        if path in covers:
            yield from ("--tmpfs", path)
        else:
            yield from ("--ro-bind", "/dev/null" if path in access.hidden else path, path)
    streams = {"fd": "fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2"}
    links = [(f"/dev/{name}", f"/proc/self/{target}") for name, target in streams.items()]
    for link, target in (*access.links, *links, ("/dev/shm", "/golf/scratch")):
        yield from ("--symlink", target, link)
    for device in ("/dev/null", *_DEVICES):
        # /dev/full reads as zeros too, but cannot be mapped as shared memory that nothing counts.
        yield from ("--dev-bind", device.replace("zero", "full"), device)
    yield from ("--proc", "/proc", "--ro-bind", f"{root}/program", "/golf/program")
    # Slightly past the limit, so that the warden can see it passed.
    yield from ("--size", str(limits.scratch + MIB), "--tmpfs", "/golf/scratch")
    for path in (*covers, "/proc", "/"):
        yield from ("--remount-ro", path)
    yield from ("--chdir", "/golf/scratch", "--")


def _landlock_rules(access: Access, root: str) -> Iterator[tuple[str, int]]:
    yield f"{root}/scratch", _ALL_BUT_DEVICES_AND_SOCKETS
    yield "/dev/null", _READ | _WRITE_FILE | _TRUNCATE
    for path in (f"{root}/program", *_DEVICES):
        yield path, _READ
    for path in access.readable:
        yield from _carved(path, access)


def _carved(path: str, access: Access) -> Iterator[tuple[str, int]]:
    """Landlock can only allow, so a folder that holds something hidden is allowed item by item."""
    if path in access.hidden:
        return
    if not any(is_within(hidden, path) for hidden in access.hidden):
        yield path, _READ
        return
    if path in access.listable:
        yield path, _LIST
    try:
        items = [item.path for item in os.scandir(path) if not item.is_symlink()]
    except OSError:
        return
    for item in items:
        yield from _carved(item, access)


def seatbelt_profile(access: Access, root: str) -> str:
    def subpath(path: str) -> str:
        return '(subpath "{}")'.format(path.replace("\\", "\\\\").replace('"', '\\"'))

    devices = " ".join(map(subpath, ("/dev/null", "/dev/fd", *_DEVICES)))
    # The last rule that matches decides, so deeper paths come later.
    reading = [
        f"({'deny' if path in access.hidden else 'allow'} file-read-data {subpath(path)})"
        for path in sorted(access.readable + access.hidden)
    ]
    return "\n".join(
        [
            "(version 1) (deny default)",
            "(allow process-exec process-fork sysctl-read file-read-metadata file-map-executable)",
            "(allow signal (target same-sandbox))",
            *reading,
            f'(allow file-read* (literal "/") {devices} {subpath(f"{root}/program")})',
            f"(allow file-write-data {devices})",
            f"(allow file-read* file-write* {subpath(f'{root}/scratch')})",
        ]
    )
