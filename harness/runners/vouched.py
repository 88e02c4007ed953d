"""A runner that blames no program until its language has shown that it can run here at all."""

import threading
from collections.abc import Callable
from contextlib import closing

from msgspec.structs import replace

from harness.model.job import Caller, Input, Job, Runner, Runs, Unwanted
from harness.model.language import Language
from harness.rules.complaint import complaint_in
from harness.runners.cached import runner_version
from harness.runners.runtimes import Missing, Runtime, probe_command
from harness.storage.cache import Cache
from harness.storage.digests import key_of

ECHOED = b"Hello, golf!\n2 lines\n"


def self_test(runner: Runner, language: Language, runtime: Runtime, unwanted: Unwanted) -> str:
    """Why the row's echo program does not run, if it does not. A row with none runs its probe."""
    job = Job(
        language=language,
        version=runtime.version,
        source=language.echo.encode(),
        inputs=(Input(ECHOED),),
    )
    if not language.echo:
        job = replace(job, language=replace(language, compile=()), command=probe_command(language))
    [run] = runner(job, Caller(unwanted))
    if run.stopped == "error" or run.doubt:
        return run.doubt or run.why
    if not run.stopped and (
        run.stdout.split() == ECHOED.split() if language.echo else not run.status
    ):
        return ""
    said = complaint_in(run.stderr, language.complaint).partition("\n")[0]
    return (
        f"{language.name} cannot run in the sandbox: {said or run.why or 'its echo is wrong'}; add "
        "what it needs to the read key of its row, in cases/languages.toml"
    )


def vouched(
    runner: Runner,
    runtime_of: Callable[[Language], Runtime | Missing],
    store: Cache,
    machine: Callable[[Language], object],
) -> Runner:
    sound: set[bytes] = set()
    lock = threading.Lock()

    def obstacle(language: Language, unwanted: Unwanted) -> str:
        key = key_of("sound", runner_version(), language, machine(language))
        runtime = runtime_of(language)
        with lock:
            if key in sound or store.recall(key, bool) or isinstance(runtime, Missing):
                return ""
            if not (found := self_test(runner, language, runtime, unwanted)):
                sound.add(key)
                store.remember(key, True)
            return found

    def run_job(job: Job, caller: Caller) -> Runs:
        with closing(runner(job, caller)) as runs:
            for run in runs:
                never_began = run.stopped == "compile-error" or (
                    run.status and not (run.stdout or run.stopped)
                )
                why = never_began and obstacle(job.language, caller.unwanted)
                yield replace(run, stopped="error", why=why) if why else run

    return run_job
