"""The first process of a box. It confines itself, checks that it did, and then starts programs.

Its orders are the dictionary that `harness.sandbox.box` sends. It never sees an answer.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import marshal
import posix
import resource
import sys

from golf_server import (
    PR_SET_DUMPABLE,
    bare_c_function,
    become,
    give_up,
    receive,
    reply,
    serve,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_PR_SET_CHILD_SUBREAPER = 36
_PR_SET_NO_NEW_PRIVS = 38
_CAPABILITY_VERSION_3 = 0x20080522
_SECCOMP_SET_MODE_FILTER = 1
_SECCOMP_NEW_LISTENER = 1 << 3
_LANDLOCK_CREATE, _LANDLOCK_ADD_RULE, _LANDLOCK_RESTRICT = 444, 445, 446
_LANDLOCK_RIGHT_COUNTS = {1: 13, 2: 14, 3: 15, 4: 15}  # by ABI; later ones have 16
_LANDLOCK_FILE_RIGHTS = 0b1100_0000_0000_0111
_LANDLOCK_READ_FILE = 1 << 2
_FOLDER_BIT = 0o040000


def main() -> None:
    control = _socket.socket(fileno=int(sys.argv[1]))
    if sys.platform == "linux":
        bare_c_function("prctl")  # so that ctypes is loaded while golf is still busy
    message, last_pid = receive(control)
    orders = marshal.loads(message)
    if last_pid:
        _start_pids_high(last_pid[0])
    _never_preempt()
    try:
        _forget_the_harness()
        descriptors = [posix.open(".", posix.O_RDONLY), *_confine(orders)]
        _check_confinement(orders)
    except OSError as error:
        give_up(control, error)
    reply(control, " ".join(["ready", *sys.argv[1:]]).encode(), descriptors)
    for descriptor in descriptors:
        posix.close(descriptor)
    if orders["filter"]:
        _install_filter(orders["seccomp"], orders["last_filter"], 0)
    request = serve(control, int(sys.argv[2]), lambda: _set_limits(orders["server_limits"]))
    posix.set_inheritable(control.fileno(), False)
    become(control, request, lambda: _confine_this_run(orders))


def _start_pids_high(last_pid: int) -> None:
    """Golfers use $$ as a large number, and a new pid namespace would start at 2."""
    try:
        posix.write(last_pid, b"10000")
    except OSError:
        return
    finally:
        posix.close(last_pid)


def _forget_the_harness() -> None:
    """Ignored signals and the umask are inherited, and would vary with how golf was started."""
    for number in _signal.valid_signals():
        if _signal.getsignal(number) == _signal.SIG_IGN:
            _signal.signal(number, _signal.SIG_DFL)
    _signal.pthread_sigmask(_signal.SIG_SETMASK, [])
    posix.umask(0o022)


def _never_preempt() -> None:
    """As a batch, a box waits its turn when it wakes, which saves much switching."""
    try:
        if sys.platform == "linux" and posix.sched_getscheduler(0) == posix.SCHED_OTHER:
            posix.sched_setscheduler(0, posix.SCHED_BATCH, posix.sched_param(0))
    except OSError:
        return


def _confine(orders: "dict[str, Any]") -> list[int]:
    """Returns the seccomp listener, if there is one."""
    if sys.platform != "linux":
        return []
    prctl, syscall = _c_function("prctl"), _c_function("syscall")
    prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    if not orders["filter"]:
        return []
    prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)
    prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    if orders["landlock"]:
        for_now = [("/proc", _LANDLOCK_READ_FILE)] if orders["own_maps"] else []
        _apply_landlock(syscall, [*orders["landlock"], *for_now])
    syscall(orders["capset"], _word(_CAPABILITY_VERSION_3), bytes(24))
    if not orders["supervised"]:
        return []
    return [_install_filter(orders["seccomp"], orders["filter"], _SECCOMP_NEW_LISTENER)]


def _apply_landlock(syscall: "Callable[..., int]", rules: list[tuple[str, int]]) -> None:
    abi = syscall(_LANDLOCK_CREATE, 0, 0, 1)
    handled = (1 << _LANDLOCK_RIGHT_COUNTS.get(abi, 16)) - 1
    # With no rule that allows them, TCP and reaching outside the domain are denied too.
    attributes = _word(handled) + _word(3 if abi >= 4 else 0) + _word(3 if abi >= 6 else 0)
    ruleset = syscall(_LANDLOCK_CREATE, attributes, len(attributes), 0)
    for path, rights in rules:
        try:
            target = posix.open(path, posix.O_PATH | posix.O_NOFOLLOW)
        except OSError:
            continue
        if not posix.fstat(target).st_mode & _FOLDER_BIT:
            rights &= _LANDLOCK_FILE_RIGHTS
        syscall(_LANDLOCK_ADD_RULE, ruleset, 1, _word(rights & handled) + _word(target), 0)
        posix.close(target)
    syscall(_LANDLOCK_RESTRICT, ruleset, 0)
    posix.close(ruleset)


def _install_filter(seccomp: int, program: bytes, flags: int) -> int:
    # In CPython a bytes object's data follows its header, less the closing NUL.
    address = id(program) + bytes.__basicsize__ - 1
    description = _word(len(program) // 8) + _word(address)
    return _c_function("syscall")(seccomp, _SECCOMP_SET_MODE_FILTER, flags, description)


def _confine_this_run(orders: "dict[str, Any]") -> None:
    """The part that depends on the pid of the run, and the limits."""
    if orders["landlock"] and orders["own_maps"]:
        maps = f"/proc/{posix.getpid()}/maps"
        # Held open, or the kernel may replace the inode that the rule names.
        posix.set_inheritable(posix.open(maps, posix.O_PATH), True)
        _apply_landlock(_c_function("syscall"), [*orders["landlock"], (maps, _LANDLOCK_READ_FILE)])
    if orders["filter"] and not orders["supervised"]:
        program = orders["filter"].replace(orders["own_pid"], _word(posix.getpid())[:4])
        _install_filter(orders["seccomp"], program, 0)
    _set_limits(orders["limits"])


def _check_confinement(orders: "dict[str, Any]") -> None:
    attempts: dict[str, Callable[[], object]] = {}
    if orders["canary"]:
        attempts["read a private file"] = lambda: posix.open(orders["canary"], posix.O_RDONLY)
        attempts["write outside its folder"] = lambda: posix.mkdir("../program/escaped")
    if orders["filter"] and orders["supervised"]:
        attempts["open a socket"] = lambda: _socket.socket(_socket.AF_UNIX)
    for name, attempt in attempts.items():
        try:
            attempt()
        except OSError:
            continue
        raise OSError(f"a confined process could still {name}")


def _set_limits(limits: list[tuple[int, int, int]]) -> None:
    for kind, soft, hard in limits:
        try:
            resource.setrlimit(kind, (soft, hard))
        except (OSError, ValueError):
            if sys.platform == "linux":  # macOS refuses the limits on memory
                raise


def _c_function(name: str) -> "Callable[..., int]":
    """A function of the C library that takes whole words and bytes, and raises on failure."""
    import _ctypes

    class Long(_ctypes._SimpleCData):  # type: ignore[type-arg]
        _type_ = "l"

    function = bare_c_function(name)

    def call(*arguments: int | bytes) -> int:
        result = function(*[a if isinstance(a, bytes) else Long(a) for a in arguments])
        if result < 0:
            raise OSError(_ctypes.get_errno(), posix.strerror(_ctypes.get_errno()))
        return result

    return call


def _word(number: int) -> bytes:
    return number.to_bytes(8, sys.byteorder)
