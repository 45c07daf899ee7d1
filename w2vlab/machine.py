"""The cores and memory that this process may use. In a container they are not the host's."""

import math

import loky
import proclimits
import psutil


def usable_cores() -> int:
    """The cores that this process may keep busy, within its affinity and any CPU quota."""
    # loky sees only the outermost quota, and a service or a batch job has its own further in.
    return math.ceil(min(loky.cpu_count(), proclimits.get_cpu_limit() or math.inf))


def free_memory() -> int:
    """The bytes that it may still take, within any limit on its container or address space."""
    room = [psutil.virtual_memory().available]
    if budget := proclimits.get_memory_budget():
        room.append(budget.available)
    if hasattr(psutil, "RLIMIT_AS"):  # Windows and macOS enforce no such limit.
        process = psutil.Process()
        limit, _ = process.rlimit(psutil.RLIMIT_AS)
        if limit != psutil.RLIM_INFINITY:
            room.append(limit - process.memory_info().vms)
    return max(min(room), 0)
