"""Fills a template that extends `base.html`. Every value is escaped, and nothing is fetched."""

import base64
import io
from functools import cache

import jinja2
import PIL.Image

from locus_video.records import Image


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


def data_uri(image: Image, lossless: bool = False) -> str:
    """A grey or RGB picture, for the `src` of an `img`."""
    kind, buffer = "png" if lossless else "jpeg", io.BytesIO()
    PIL.Image.fromarray(image).save(buffer, kind, quality=80)
    return f"data:image/{kind};base64,{base64.b64encode(buffer.getvalue()).decode()}"


@cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("locus_video.render.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
