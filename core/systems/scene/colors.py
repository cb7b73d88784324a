"""Named colors."""

import math

from PIL import ImageColor

from ...arrays import Array
from ...errors import InputError

RGB = tuple[float, float, float]
PRIMARIES: dict[str, RGB] = {
    "red": (1, 0, 0),
    "green": (0, 1, 0),
    "blue": (0, 0, 1),
    "yellow": (1, 1, 0),
    "cyan": (0, 1, 1),
    "magenta": (1, 0, 1),
    "white": (1, 1, 1),
    "black": (0, 0, 0),
}
MOST_COLORS = 64
# A color this near to the background cannot be told from it.
LEAST_CONTRAST = 0.2


def color_named(name: str) -> RGB:
    """One of the eight primaries, a CSS color name or #rrggbb."""
    if name.lower() in PRIMARIES:
        return PRIMARIES[name.lower()]
    try:
        red, green, blue = ImageColor.getrgb(name)[:3]
    except ValueError:
        raise ValueError(f"'{name}' is no color; use a name such as orange, or #rrggbb") from None
    return red / 255, green / 255, blue / 255


def palette_from(text: str) -> dict[str, RGB]:
    """A list such as `red, orange, sky:#66ccff`."""
    entries = [entry.strip().rpartition(":") for entry in text.split(",") if entry.strip()]
    if not 1 <= len(entries) <= MOST_COLORS:
        raise ValueError(f"give 1 to {MOST_COLORS} colors, separated by commas")
    return {name.strip() or value: color_named(value.strip()) for name, _, value in entries}


def visible_colors(listed: str, background: RGB | Array) -> dict[str, RGB]:
    visible = {
        name: rgb for name, rgb in palette_from(listed).items() if math.dist(rgb, background) > LEAST_CONTRAST
    }
    if not visible:
        raise InputError(f"None of the colors ({listed}) stands out from the background.")
    return visible
