"""The warm server: an interpreter paused just before it opens its script, forked for each case.

CPython's main asks the path hooks whether its script is a folder or a zip file. The server waits
inside that question, and each child answers no, so the script runs exactly as it does under
`python entry.py`. `exec` and `runpy` would change the recursion depth, the decoding of the source
and the way the program ends.
"""

import os
import sys


def _prepare() -> None:
    descriptor, lifeline, seconds, *preloads = os.environ.pop("GOLF_WARM").split()
    del os.environ["LD_BIND_NOW"]
    folder, _, own_path = os.environ.pop("PYTHONPATH").partition(":")
    if own_path:
        os.environ["PYTHONPATH"] = own_path

    before = set(sys.modules)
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

    def pause(path: str) -> None:
        if not path.endswith(sys.argv[0]):
            raise ImportError
        del sys.path_hooks[0]
        try:
            for name in preloads:
                __import__(name)
            if prctl(golf_server.PR_SET_DUMPABLE, 0):
                raise OSError("the server cannot hide from its children")
            gc.freeze()
            golf_fast_exit.rehearse()
            gc.freeze()
            golf_server.reply(control, b"ready")
            golf_server.serve(control, int(lifeline))
            prctl(golf_server.PR_SET_DUMPABLE, 1)
            resource.setrlimit(resource.RLIMIT_CPU, cpu_limit)
        except BaseException as error:  # CPython would go on, and run the script in the server
            golf_server.give_up(control, error)
        control.close()

    sys.path_hooks.insert(0, pause)  # type: ignore[arg-type]
    golf_fast_exit.kept.append(pause)


if "GOLF_WARM" in os.environ:
    _prepare()
    # Give way to the distribution's own. If it has none, `site` expects this to fail.
    _this_module = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError:
        sys.modules["sitecustomize"] = _this_module  # for the failing import to remove
        raise
