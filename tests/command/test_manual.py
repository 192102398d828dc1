"""Runs the commands and snippets of the README and docs/, each page from the top in a new folder.

| fence      | what happens                                                                |
| sh, python | it is run, on stand-ins for the samples and for files such as `in.mp4`      |
| console    | it needs a camera, a server or a cluster, so its options are only parsed    |
| csv NAME   | it becomes the file NAME, for every page                                    |

Installing and testing are left out, and the measuring tools' options are only parsed.
"""

import re
import shlex
import shutil
from importlib import import_module
from itertools import cycle, groupby, islice
from pathlib import Path

import click
import numpy as np
import PIL.Image
import pytest
from conftest import write_video

import locus_video
from locus_video.cli import main
from locus_video.cli.entry import SUBCOMMANDS
from locus_video.features.looks import Eye
from tools import datasets

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SET_UP = {"git", "cd", ".", "source", "pip", "pipx", "uv", "venv", "pytest", "ruff", "mypy", "run"}
FRAMES, PHOTOS = 12, 4


def fences(page):
    """The language, the name if there is one, and the text of each."""
    return re.findall(r"^```(\w*) *(\S*)\n(.*?)^```$", page.read_text("utf-8"), re.M | re.S)


def calls_in(script):
    """Each program's name and its arguments. `python -m NAME` counts as NAME."""
    for line in script.replace("\\\n", " ").splitlines():
        line = re.sub(r"^\w*\$ ", "", line)
        for is_link, words in groupby(shlex.split(line, comments=True), {"&&", "|"}.__contains__):
            program, *arguments = words
            if re.fullmatch(r"python[\d.]*", Path(program).name) and arguments[0] == "-m":
                program, *arguments = arguments[1:]
            if not is_link:
                yield Path(program).name, arguments


def parse(command, arguments):
    """Raises if an option is unknown or lacks its value."""
    if isinstance(command, click.Group):
        command, arguments = command.commands[arguments[0]], arguments[1:]
    command.make_parser(click.Context(command)).parse_args(list(arguments))


def run_locus_video(arguments):
    words = arguments[: arguments.index(">")] if ">" in arguments else arguments
    expanded = [sorted(map(str, Path().glob(word))) if "*" in word else [word] for word in words]
    assert main([word for each in expanded for word in each]) == 0, arguments


@pytest.fixture(scope="module")
def stand_ins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stand_ins")
    fox, foxes = folder / "samples/fox", folder / "samples/foxes"
    shutil.copytree(datasets.SAMPLES, folder / "samples")
    for photo in datasets.list_photos(foxes / "images")[PHOTOS:]:
        photo.unlink()
        (foxes / "truth" / datasets.photo_mask_name(photo)).unlink()
    shutil.copytree(foxes / "images", folder / "photos")
    images = [bgr[..., ::-1] for bgr in islice(datasets.read_bgr(fox / "video.mp4"), FRAMES)]
    write_video(fox / "video.mp4", images)
    (folder / "videos/day1").mkdir(parents=True)
    for name in ("in.mp4", "videos/day1/a.mov", "videos/day1/b.mov"):
        shutil.copy(fox / "video.mp4", folder / name)
    PIL.Image.fromarray(np.ones(images[0].shape[:2], bool)).save(folder / "arena.png")
    for _, name, text in (fence for page in PAGES for fence in fences(page)):
        if name:
            (folder / name).write_text(text, "utf-8")
    locus_video.learn(folder / "photos", folder / "stand-in.npz", features="color")
    return folder


def lay_out_inputs(page):
    """Provide the photos and models that a page reads without having made them."""
    code = "".join(text for _, _, text in fences(page))
    names = dict.fromkeys(re.findall(r"(?<![\w/.-])[\w-]+\.(?:jpg|npz)", code))
    for name, photo in zip(names, cycle(datasets.list_photos(Path("photos"))), strict=False):
        first_use = next(line for line in code.splitlines() if name in line)
        if name.endswith(".jpg"):
            shutil.copy(photo, name)
        elif not re.search("learn|save.model", first_use):
            shutil.copy("stand-in.npz", name)


@pytest.mark.filterwarnings("error:.* failed:locus_video.LocusWarning")  # a video of a batch
@pytest.mark.parametrize("page", [page for page in PAGES if fences(page)], ids=lambda p: p.name)
def test_a_page_runs(page, stand_ins, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(stand_ins, tmp_path / "work"))
    lay_out_inputs(page)
    # Colour is quicker than the network, and needs no download.
    open_eye = Eye.__init__
    monkeypatch.setattr(
        Eye, "__init__", lambda eye, f, *rest: open_eye(eye, f.replace("auto", "color"), *rest)
    )
    names = {"__name__": "__main__"}
    for language, _, text in fences(page):
        assert language in ("sh", "console", "python", "csv", "json", "text"), text
        if language == "python":
            exec(compile(text, page.name, "exec"), names)
        for program, arguments in calls_in(text if language in ("sh", "console") else ""):
            if program.startswith("tools."):
                parse(import_module(program).main, arguments)
            elif program != "locus-video":
                assert program in SET_UP or language == "console", f"cannot run {program}"
            elif language == "sh":
                run_locus_video(arguments)
            elif arguments[0] in SUBCOMMANDS:
                parse(SUBCOMMANDS[arguments[0]], arguments[1:])
            else:
                parse(SUBCOMMANDS["split"], arguments)


def test_links_lead_to_files_and_headings():
    for page in PAGES:
        links = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8"))
        for name, anchor in links:
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name} links to {name}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
                anchors = [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
                assert anchor in anchors, f"{page.name} links to {name}#{anchor}"


def test_every_video_option_is_in_the_reference():
    reference = (ROOT / "docs/command.md").read_text("utf-8")
    shown = [p for p in SUBCOMMANDS["split"].params if isinstance(p, click.Option) and not p.hidden]
    assert {p.opts[0] for p in shown} - {"--version"} <= set(re.findall(r"--[\w-]+", reference))


@pytest.mark.parametrize("name", SUBCOMMANDS)
def test_help_fits_two_screens(name, capsys):
    assert main([name, "--help"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) <= 70
    assert max(map(len, lines)) <= 80
