"""The argument that the `line` fields have in common."""

from typing import Annotated

from api.schema.fields import argument
from models import bounds

Width = Annotated[int | None, argument("The most characters to keep of each text. Left out: all of them.")]


def checked(width: int | None) -> int | None:
    if width is not None:
        bounds.between(width, "width", 1, bounds.MESSAGE_TEXT)
    return width
