"""How much of the machine this process may use."""

import os
import sys


def usable_cores() -> int:
    """A cluster's job or a container is often confined to some of the cores."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
