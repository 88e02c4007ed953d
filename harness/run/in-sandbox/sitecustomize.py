"""The warm server: an interpreter paused at the end of its start-up, forked for each case.

`site` imports this just before CPython's own main opens the script. Each child returns from that
import, so the script runs exactly as under `python entry.py`. `exec` and `runpy` would change the
recursion depth, the decoding of the source and the way the program ends.
"""

import os
import sys


def _pause_here() -> ImportError | None:
    descriptor, seconds, *preloads = os.environ.pop("GOLF_WARM").split()
    folder = os.environ.pop("PYTHONPATH")
    this_module = sys.modules.pop("sitecustomize")

    before = set(sys.modules)
    import _socket
    import gc
    import resource

    import golf_fast_exit
    import golf_server

    prctl = golf_server.c_function("prctl")
    # Held, so that hiding them frees nothing that the server still uses.
    hidden = [sys.modules.pop(name) for name in set(sys.modules) - before]
    sys.path.remove(folder)
    sys.path_importer_cache.pop(folder, None)
    golf_fast_exit.install(keep_alive=hidden)

    missing = None
    try:
        __import__("sitecustomize")  # the distribution's own
    except ImportError as error:
        missing = error.with_traceback(None)
        sys.modules["sitecustomize"] = this_module  # the failing import removes it
    for name in preloads:
        __import__(name)

    control = _socket.socket(fileno=int(descriptor))
    cpu_limit = min(int(seconds), resource.getrlimit(resource.RLIMIT_CPU)[1] % (1 << 63))
    prctl(golf_server.PR_SET_DUMPABLE, 0)
    gc.freeze()
    golf_server.reply(control, b"ready")
    golf_server.serve(control)

    control.detach()
    golf_server.close_all_but_streams()
    prctl(golf_server.PR_SET_DUMPABLE, 1)
    resource.setrlimit(resource.RLIMIT_CPU, (cpu_limit, cpu_limit))
    return missing


if "GOLF_WARM" in os.environ and (_missing := _pause_here()):
    raise _missing  # `site` expects this where there is no sitecustomize
