"""The warm server: an interpreter paused on its way to its script, and forked for each case.

It waits inside a call that CPython's main makes: to a path hook before the script is opened, or to
a profiler once it is compiled. Each child returns from that call, so the script runs exactly as it
does under `python entry.py`. `exec` and `runpy` would change the recursion depth, the decoding of
the source and the way the program ends.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

_REHEARSALS = 10


def _prepare() -> None:
    descriptor, lifeline, seconds, pause, *preloads = os.environ.pop("GOLF_WARM").split()
    del os.environ["LD_BIND_NOW"]
    folder, _, own_path = os.environ.pop("PYTHONPATH").partition(":")
    if own_path:
        os.environ["PYTHONPATH"] = own_path

    before = set(sys.modules)
    import _signal  # type: ignore[import-not-found]
    import _socket
    import gc
    import resource

    import golf_fast_exit
    import golf_server

    prctl = golf_server.bare_c_function("prctl")
    golf_fast_exit.install()
    golf_fast_exit.kept.append([sys.modules.pop(name) for name in set(sys.modules) - before])
    sys.path.remove(folder)
    sys.path_importer_cache.pop(folder, None)
    control = _socket.socket(fileno=int(descriptor))
    ceiling = resource.getrlimit(resource.RLIMIT_CPU)[1] % (1 << 63)
    cpu_limit = min(int(seconds), ceiling), min(int(seconds) + 1, ceiling)

    def become_a_run(channel: _socket.socket, dumpable: int, limit: tuple[int, int]) -> None:
        prctl(golf_server.PR_SET_DUMPABLE, dumpable)
        resource.setrlimit(resource.RLIMIT_CPU, limit)
        channel.close()

    def start_afresh() -> None:
        os.set_inheritable(control.fileno(), False)
        for number in (_signal.SIGPIPE, _signal.SIGXFSZ):  # which CPython ignores
            _signal.signal(number, _signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CPU, cpu_limit)

    def get_ready() -> None:
        for name in preloads:
            __import__(name)
        if prctl(golf_server.PR_SET_DUMPABLE, 0):
            raise OSError("the server cannot hide from its children")

    def serve() -> None:
        gc.freeze()
        for _ in range(_REHEARSALS):  # or each child would copy pages to fill the same caches
            spare = _socket.socket(fileno=os.dup(control.fileno()))
            become_a_run(spare, 0, resource.getrlimit(resource.RLIMIT_CPU))
            golf_fast_exit.rehearse()
        gc.freeze()
        golf_server.reply(control, b"ready")
        if cold := golf_server.serve(control, int(lifeline), lambda: None):
            golf_server.become(control, cold, start_afresh)
        become_a_run(control, 1, cpu_limit)

    def before_opening(path: str) -> None:
        if not path.endswith(sys.argv[0]):
            raise ImportError
        try:
            del sys.path_hooks[0]
            get_ready()
            if pause == "compiled":
                sys.setprofile(before_running)
            else:
                serve()
        except BaseException as error:  # CPython would go on, and run the script in the server
            golf_server.give_up(control, error)

    def before_running(frame: "FrameType", *_: object) -> None:
        try:
            if frame.f_globals is sys.modules["__main__"].__dict__:
                sys.setprofile(None)
                serve()
        except BaseException as error:
            golf_server.give_up(control, error)

    sys.path_hooks.insert(0, before_opening)  # type: ignore[arg-type]
    golf_fast_exit.kept.append(before_opening)


if "GOLF_WARM" in os.environ:
    _prepare()
    # Give way to the distribution's own. If it has none, `site` expects this to fail.
    _this_module = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError:
        sys.modules["sitecustomize"] = _this_module  # for the failing import to remove
        raise
