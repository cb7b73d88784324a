"""Pictures of one shape, as large as a rectangle allows."""

import math

from PyQt6.QtCore import QRectF


def tiles(
    room: QRectF, count: int, aspect: float = 1, *, gap: float = 10, above: float = 0, below: float = 0
) -> list[QRectF]:
    """In reading order, each `aspect` times as wide as high, with room for captions above and below it."""

    def height_with(columns: int) -> float:
        rows = math.ceil(count / columns)
        tall = (room.height() - (rows - 1) * gap) / rows - above - below
        return min(tall, (room.width() - (columns - 1) * gap) / columns / aspect)

    rows = math.ceil(count / max(range(count, 0, -1), key=height_with))
    # As even as the rows can be: ten as 5 + 5, and not as 8 + 2.
    columns = math.ceil(count / rows)
    height = max(math.floor(height_with(columns)), 4)
    width = max(round(height * aspect), 4)
    # Spare width goes between the pictures, where captions can use it, but not without end.
    across = min((room.width() + gap) / columns, 1.5 * width + gap)
    down = height + above + below + gap
    left = room.center().x() - (across * (columns - 1) + width) / 2
    top = room.center().y() - (down * rows - gap) / 2 + above
    return [
        QRectF(
            round(left + across * (index % columns)), round(top + down * (index // columns)), width, height
        )
        for index in range(count)
    ]


def caption_room(places: list[QRectF], room: QRectF) -> float:
    """How wide a caption under one of these tiles may be."""
    pitch = places[1].left() - places[0].left() if len(places) > 1 else 0
    return min(pitch - 6 if pitch > 0 else room.width(), 2 * (places[0].center().x() - room.left()) + 12)
