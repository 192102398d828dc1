"""SMPTE timecode arithmetic."""

import re
from fractions import Fraction


def advanced(timecode: str, seconds: float, rate: Fraction) -> str | None:
    """Return the timecode `seconds` later, or None if `timecode` is not one."""
    match = re.fullmatch(r"(\d+):(\d+):(\d+)([:;.])(\d+)", timecode)
    if not match:
        return None
    hour, minute, second, frame = map(int, match.group(1, 2, 3, 5))
    per_second = max(1, round(rate))
    # Drop-frame timecode skips the first numbers of every minute but each tenth.
    skipped = 0 if match[4] == ":" else per_second // 15
    per_minute = 60 * per_second - skipped

    minutes = 60 * hour + minute
    count = minutes * per_minute + minutes // 10 * skipped + second * per_second + frame
    tens, rest = divmod(count + round(seconds * rate), 10 * per_minute + skipped)
    units = max(0, rest - skipped) // per_minute
    second, frame = divmod(rest - units * per_minute, per_second)
    hour, minute = divmod(10 * tens + units, 60)
    return f"{hour % 24:02d}:{minute:02d}:{second:02d}{match[4]}{frame:02d}"
