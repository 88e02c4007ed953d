"""The loop that forks a process for each case, shared by the launcher and the warm server.

Only built-in and extension modules are imported, since every import is paid for at each start.
"""

import _socket
import marshal
import posix

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn

HEADER_SIZE = 4
REPLY_SIZE = 256
PR_SET_DUMPABLE = 4
_ANCILLARY_SIZE = 64


def bare_c_function(name: str) -> "Callable[..., int]":
    """A function of the C library. `ctypes` itself would take longer to import than a run takes."""
    import _ctypes

    class Function(_ctypes.CFuncPtr):
        _flags_ = _ctypes.FUNCFLAG_CDECL | _ctypes.FUNCFLAG_USE_ERRNO

    return Function(_ctypes.dlsym(_ctypes.dlopen(None), name))  # type: ignore[arg-type]


def receive(control: _socket.socket) -> tuple[bytes, list[int]]:
    """The next message and the descriptors that came with it. Exits when the harness is gone."""
    header, ancillary, _, _ = control.recvmsg(HEADER_SIZE, _ANCILLARY_SIZE)
    if not header:
        _reap_all()
        posix._exit(0)
    size = int.from_bytes(header)
    body = control.recv(size, _socket.MSG_WAITALL) if size else b""
    return body, memoryview(ancillary[0][2]).cast("i").tolist() if ancillary else []


def reply(control: _socket.socket, text: bytes, descriptors: "list[int] | None" = None) -> None:
    message = text[:REPLY_SIZE].ljust(REPLY_SIZE)
    if descriptors:
        packed = memoryview(bytearray(4 * len(descriptors))).cast("i")
        for index, descriptor in enumerate(descriptors):
            packed[index] = descriptor
        control.sendmsg([message], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, packed)])
    else:
        control.send(message)


def give_up(control: _socket.socket, error: BaseException) -> "NoReturn":
    try:
        said = ascii(str(error) or type(error).__name__)[1:-1].encode()
        reply(control, b"failed %d %b" % (getattr(error, "errno", 0) or 0, said))
    finally:
        posix._exit(127)


def serve(control: _socket.socket, lifeline: int, before_exec: "Callable[[], None]") -> bytes:
    """Fork for each request. Returns only in a child, with the request and its streams in place.

    A request with no streams names the server that is to take this one's place.
    """
    while True:
        request, streams = receive(control)
        if not streams:
            become(control, request, before_exec)
        child = posix.fork()
        if not child:
            posix.dup2(streams[0], 0)
            posix.dup2(streams[1], 1)
            posix.dup2(streams[2], 2)
        for stream in streams:
            posix.close(stream)
        if not child:
            posix.close(lifeline)
            return request
        # Orphans are handed to this process, and their time is the run's too.
        ended, seconds, peak = 0, 0.0, 0
        while ended != child:
            ended, status, usage = posix.wait4(-1, 0)
            seconds += usage[0] + usage[1]
            peak = max(peak, usage[2])
        reply(control, b"ended %d %f %d %d" % (status, seconds, peak, _has_children()))


def become(control: _socket.socket, request: bytes, first: "Callable[[], None]") -> "NoReturn":
    try:
        command, environment = marshal.loads(request)
        first()
        posix.execve(command[0], command, environment)
    except (OSError, ValueError, MemoryError) as error:
        give_up(control, error)


def _has_children() -> bool:
    try:
        while posix.waitpid(-1, posix.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def _reap_all() -> None:
    try:
        while True:
            posix.wait()
    except ChildProcessError:
        pass
