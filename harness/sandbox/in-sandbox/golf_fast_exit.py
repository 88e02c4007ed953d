"""Skip CPython's finalisation where no program could tell.

Tearing the interpreter down touches every page that a forked child shares with its server, and
costs more than the rest of a short run.
"""

import _thread
import _weakref
import atexit
import gc
import posix
import sys

_PROXIES = (_weakref.ProxyType, _weakref.CallableProxyType)
_ACTORS = (type, _weakref.ref)
_INERT = {dict, list, set, tuple, type(len), type(lambda: 0), type(sys._getframe())}

# This module is never freed, so it must hold nothing that finalising should free.
_streams = id(sys.stdout), id(sys.stderr)
_exit_codes: list[object] = []
kept: list[object] = []  # what the server wants never to be freed
# Golfers rebind builtins, and this module runs after them.
globals()["__builtins__"] = sys.modules["builtins"].__dict__.copy()


def install() -> None:
    """Registered first, so it runs last: after threads and the program's own exit handlers."""
    _watch_exit_code()
    atexit.register(_exit_if_harmless)


def rehearse() -> None:
    """Do what a child will do as it ends, but for ending."""
    _status()
    _finalising_would_do_nothing()
    sys.stdout.flush()
    sys.stderr.flush()


def _watch_exit_code() -> None:
    """An exit handler is not told the status, but CPython reads it from `SystemExit.code`."""
    attributes = gc.get_referents(SystemExit.__dict__)[0]
    slot = attributes["code"]

    def read(error: SystemExit) -> object:
        code = slot.__get__(error)
        if sys._getframe().f_back is None:  # read by CPython itself
            _exit_codes.append(code)
        return code

    attributes["code"] = property(read, slot.__set__, slot.__delete__)
    getattr(sys, "_clear_internal_caches", sys._clear_type_cache)()


def _exit_if_harmless() -> None:
    try:
        status = _status()
        if status is not None and _finalising_would_do_nothing():
            sys.stdout.flush()
            sys.stderr.flush()
            posix._exit(status)
    except Exception:  # whatever the program broke, CPython knows how to end it
        pass
    _exit_codes.clear()
    gc.unfreeze()


def _status() -> int | None:
    """What CPython is about to exit with, or None if that is not certain."""
    if _exit_codes:
        code = _exit_codes[-1]
        if code is None:
            return 0
        if isinstance(code, int):
            return code if type(code) is int and 0 <= code < 256 else None
        return 1
    main = sys.modules["__main__"].__dict__
    if "__file__" in main:  # CPython has not seen the script to its end
        return None
    error = sys.__dict__.get("last_value")
    if error is None:
        return 0
    uncaught = error.__traceback__.tb_frame.f_globals is main and _is_last_line(error)
    return 1 if uncaught and isinstance(error, Exception) else None


def _is_last_line(error: BaseException) -> bool:
    """Whether the script stopped where the error passed, rather than catching it and going on."""
    trace = error.__traceback__
    return bool(
        trace and trace.tb_frame.f_back is None and trace.tb_lasti == trace.tb_frame.f_lasti
    )


def _finalising_would_do_nothing() -> bool:
    if (id(sys.stdout), id(sys.stderr)) != _streams:
        return False
    if "_ctypes" in sys.modules or _thread._count():
        return False
    created = gc.get_objects()  # everything older is frozen
    for kind in set(map(type, created)) - _INERT:
        if hasattr(kind, "__del__") or kind in _PROXIES:  # open files and generators have one
            return False
        if issubclass(kind, _ACTORS) and any(
            _acts_at_the_end(item) for item in created if type(item) is kind
        ):
            return False
    return True


def _acts_at_the_end(item: object) -> bool:
    if isinstance(item, type):
        # Its instances may be unknown to the collector, or have an exit code of their own.
        return hasattr(item, "__del__") or issubclass(item, SystemExit)
    callback = getattr(item, "__callback__", None)
    return callback is not None and getattr(callback, "__name__", "") != "_destroy"  # of an ABC
