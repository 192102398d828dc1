"""Run a command, then print its wall seconds, CPU seconds and peak megabytes.

A process inherits its parent's peak memory, so measured commands start from this script, which
imports next to nothing. Windows keeps no account of children: there the last two are `nan`.
"""

import subprocess
import sys
import time


def children_usage() -> tuple[float, float]:
    if sys.platform == "win32":
        return float("nan"), float("nan")
    import resource

    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * bytes_per_unit / 2**20


if __name__ == "__main__":
    began = time.perf_counter()
    status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
    print(time.perf_counter() - began, *children_usage())
    sys.exit(status)
