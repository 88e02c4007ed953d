"""Holds a run to the limits that rlimits cannot: those on all of its processes together.

The seccomp filter pauses a call that would add a process, a thread or shared memory, or that aims
at another process, until the warden answers. Time, memory and scratch space are sampled.
"""

import errno
import fcntl
import os
import resource
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from harness.model.job import Limits
from harness.model.results import Verdict
from harness.sandbox import processes, scratch, seccomp
from harness.sandbox.rlimits import USUAL_STACK
from harness.storage.files import size_text

_RECEIVE, _SEND, _STILL_VALID = 0xC0502100, 0xC0182101, 0x80082102
_STAFF_CALLS = (*seccomp.FORKS, "prctl")
_QUESTION = struct.Struct("QIIiIQ6Q")
_ANSWER = struct.Struct("QqiI")
_CARRY_ON = 1
_PAIR = struct.Struct("QQ")  # a handler and its flags, or a soft and a hard limit
_SIG_IGN, _SA_NOCLDWAIT, _SA_RESTART = 1, 2, 0x1000_0000


class Breach(Exception):
    """A run passed a limit, and must be ended."""

    def __init__(self, verdict: Verdict, why: str) -> None:
        self.verdict: Verdict = verdict
        self.why = why


def out_of_time(limits: Limits) -> Breach:
    return Breach("timeout", f"used more than {limits.seconds:g} s of CPU")


def out_of_memory(limits: Limits) -> Breach:
    return Breach("memory", f"needed more than {size_text(limits.memory)} of memory")


def out_of_scratch(limits: Limits) -> Breach:
    return Breach("output-limit", f"filled its folder past {size_text(limits.scratch)}")


def _out_of_tasks(limits: Limits) -> Breach:
    return Breach("crash", f"had more than {limits.tasks} processes and threads at once")


class Warden:
    """Watches one run at a time. `staff` are the box's own processes within the group."""

    def __init__(self, group: int, limits: Limits, folder: int, listener: int | None) -> None:
        self._group = group
        self._staff = {group, *processes.members(group)}
        self._limits = limits
        self._folder = folder
        self._listener = listener
        self.settled = 0.0  # seconds of the runs that have ended
        self._own_disk = os.fstat(folder).st_dev != os.stat("..", dir_fd=folder).st_dev
        self.begin()

    def begin(self) -> None:
        self._tasks_at_most = 1
        self._has_forked = False
        self._shared_memory = 0
        self.cramped = False  # the disk could not have held all that the run may write
        self.wrote = False

    @property
    def is_alone(self) -> bool:
        """Whether the run is known to have started no process or thread."""
        return self._listener is not None and not self._has_forked

    def inmates(self) -> list[int]:
        return [pid for pid in processes.members(self._group) if pid not in self._staff]

    def staff_seconds(self) -> float:
        """With those of every run that has ended."""
        return sum(processes.usage_of(pid).seconds for pid in self._staff)

    def answer(self) -> None:
        """Decide the call that is waiting on the listener."""
        assert self._listener is not None
        buffer = bytearray(_QUESTION.size)
        try:
            fcntl.ioctl(self._listener, _RECEIVE, buffer)
        except (FileNotFoundError, InterruptedError):  # the caller was interrupted or killed
            return
        ticket, caller, _, number, _, _, *arguments = _QUESTION.unpack(buffer)
        if seccomp.name_of(number) == "prlimit64":
            error, is_done = 0, self._tell_usual_stack(ticket, caller, arguments[3])
        else:
            is_staffs = caller in self._staff and seccomp.name_of(number) in _STAFF_CALLS
            error = 0 if is_staffs else self._decide(ticket, caller, number, arguments)
            is_done = bool(error)
        decision = _ANSWER.pack(ticket, 0, -error, 0 if is_done else _CARRY_ON)
        with suppress(FileNotFoundError):
            fcntl.ioctl(self._listener, _SEND, bytearray(decision))

    def sample(self) -> processes.Usage:
        """Check every limit. Returns the run's time so far, and whether any of it is awake."""
        limits = self._limits
        usages = [processes.usage_of(pid) for pid in self.inmates()]
        orphans = sum(map(processes.reaped_seconds, self._staff)) - self.settled
        seconds = sum(usage.seconds for usage in usages) + max(0, orphans)
        if seconds > limits.seconds:
            raise out_of_time(limits)
        if sum(usage.tasks for usage in usages) > limits.tasks:
            raise _out_of_tasks(limits)
        allowance = limits.memory - self._shared_memory
        if (
            sum(usage.memory for usage in usages) > allowance
            and sum(map(processes.fair_share_of_memory, usages)) > allowance
        ):
            raise out_of_memory(limits)
        self.check_scratch(usages)
        return processes.Usage(seconds, awake=any(usage.awake for usage in usages))

    def check_scratch(self, usages: Sequence[processes.Usage] = ()) -> None:
        limit, disk = self._limits.scratch, os.fstatvfs(self._folder)
        try:
            used = scratch.size_of(self._folder, limit)
        except scratch.Unmeasurable as reason:
            raise Breach("output-limit", str(reason)) from None
        if self._own_disk:
            used = max(used, (disk.f_blocks - disk.f_bfree) * disk.f_frsize)
        else:
            used += self._deleted_but_held(usages)
            room = disk.f_bavail * disk.f_frsize if disk.f_favail or not disk.f_files else 0
            self.cramped |= used + room < limit
            self.wrote |= used > 0 or room == 0
        if used > limit:
            raise out_of_scratch(self._limits)

    def _deleted_but_held(self, usages: Sequence[processes.Usage]) -> int:
        device = os.fstat(self._folder).st_dev
        deleted: dict[int, int] = {}
        for usage in usages:  # a file that is held only by a mapping does not show its size
            inodes = processes.deleted_mappings(usage, device)
            deleted |= dict.fromkeys(inodes, self._limits.scratch // 2)
        for usage in usages:
            deleted |= processes.deleted_files(usage, device)
        return sum(deleted.values())

    def _decide(self, ticket: int, caller: int, number: int, arguments: list[int]) -> int:
        """The error that the call fails with, or 0 to let it through."""
        call = seccomp.name_of(number)
        if call in seccomp.FORKS:
            self._admit_task()
        elif call == "mmap":
            # Never given back: unmapping part of shared memory hides it without freeing it.
            self._shared_memory += arguments[1]
            if self._shared_memory > self._limits.memory:
                raise out_of_memory(self._limits)
        elif call == "rt_sigaction":
            return self._vet_child_handler(ticket, caller, arguments[1])
        elif call in seccomp.SIGNALS or call in seccomp.QUERIES:
            target = arguments[0] & 0xFFFF_FFFF
            if not 0 < target < 1 << 31 or target in self._staff:
                return errno.EPERM
            return 0 if processes.is_member(target, self._group) else errno.ESRCH
        else:
            return errno.EPERM
        return 0

    def _admit_task(self) -> None:
        self._has_forked = True
        if self._tasks_at_most >= self._limits.tasks:  # some may have ended since the last count
            self._tasks_at_most = sum(processes.usage_of(pid).tasks for pid in self.inmates())
            if self._tasks_at_most >= self._limits.tasks:
                raise _out_of_tasks(self._limits)
        self._tasks_at_most += 1

    def _vet_child_handler(self, ticket: int, caller: int, action: int) -> int:
        """Look at the struct sigaction that is being installed for SIGCHLD.

        Children that nobody waits for take their CPU time with them, so that is refused. A handler
        gets SA_RESTART: without it, a child that ends while its parent waits on the warden makes
        that fork fail with EINTR, which a real fork never does, and dash gives up on the pipeline.
        """
        with (
            suppress(OSError, OverflowError, struct.error),
            self._memory_of(ticket, caller) as memory,
        ):
            handler, flags = _PAIR.unpack(os.pread(memory, _PAIR.size, action))
            if handler == _SIG_IGN or flags & _SA_NOCLDWAIT:
                return errno.EPERM
            os.pwrite(memory, _PAIR.pack(handler, flags | _SA_RESTART), action)
        return 0

    def _tell_usual_stack(self, ticket: int, caller: int, answer: int) -> bool:
        """A stack with no limit is reported as the usual one, which is then each thread's size."""
        with suppress(OSError, OverflowError):
            if resource.prlimit(caller, resource.RLIMIT_STACK)[0] == resource.RLIM_INFINITY:
                with self._memory_of(ticket, caller) as memory:
                    return bool(os.pwrite(memory, _PAIR.pack(USUAL_STACK, 2**64 - 1), answer))
        return False

    @contextmanager
    def _memory_of(self, ticket: int, caller: int) -> Iterator[int]:
        assert self._listener is not None
        memory = os.open(f"/proc/{caller}/mem", os.O_RDWR)
        try:
            fcntl.ioctl(
                self._listener, _STILL_VALID, struct.pack("Q", ticket)
            )  # so it is the caller's
            yield memory
        finally:
            os.close(memory)
