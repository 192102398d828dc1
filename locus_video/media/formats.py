"""The video formats that can be written, and how each is encoded."""

from collections.abc import Callable
from dataclasses import dataclass, field

PCM = frozenset({"pcm_s16le", "pcm_s16be", "pcm_s24le", "pcm_s24be", "pcm_s32le", "pcm_f32le"})


@dataclass(frozen=True)
class Format:
    """`options` gives the encoder's settings for a quality from 1 to 100.

    Sound in one of `copied_sound` is copied, and any other is encoded with `sound_codec`. The
    lists name what players take, which is less than the containers can hold.
    """

    muxer: str
    codec: str
    pixels: str
    options: Callable[[int], dict[str, str]]
    alpha_pixels: str | None = None
    sound_codec: str | None = None
    copied_sound: frozenset[str] = frozenset()
    muxer_options: dict[str, str] = field(default_factory=dict)


def _h264(quality: int) -> dict[str, str]:
    # Under half the time of "veryfast". The macroblock tree wins back some size; without it and
    # adaptive quantisation, the object leaves a trail on a plain backdrop.
    return {
        "preset": "superfast",
        "crf": f"{40 - 0.3 * quality:.1f}",
        "x264-params": "mbtree=1:rc-lookahead=6:sync-lookahead=0:bframes=0:weightp=0"
        ":scenecut=0:partitions=none",
    }


def _vp9(quality: int) -> dict[str, str]:
    crf = str(round(58 - 0.5 * quality))
    return {"crf": crf, "b": "0", "deadline": "realtime", "cpu-used": "8", "row-mt": "1"}


def _prores(quality: int) -> dict[str, str]:
    return {"profile": str(min(quality // 25, 3))}  # Proxy, LT, 422, HQ


FORMATS = {
    ".mp4": Format(
        "mp4",
        "libx264",
        "yuv420p",
        _h264,
        sound_codec="aac",
        copied_sound=frozenset({"aac", "mp3"}),
        muxer_options={"movflags": "+faststart"},
    ),
    ".mkv": Format(
        "matroska",
        "libx264",
        "yuv420p",
        _h264,
        sound_codec="aac",
        copied_sound=PCM | {"aac", "mp3", "opus", "vorbis", "flac", "ac3", "eac3"},
    ),
    ".webm": Format(
        "webm",
        "libvpx-vp9",
        "yuv420p",
        _vp9,
        alpha_pixels="yuva420p",
        sound_codec="libopus",
        copied_sound=frozenset({"opus", "vorbis"}),
    ),
    ".mov": Format(
        "mov",
        "prores_aw",
        "yuv422p10le",
        _prores,
        alpha_pixels="yuva444p10le",
        sound_codec="pcm_s16le",
        copied_sound=PCM | {"aac", "alac"},
    ),
}
