"""Wrapped text, laid out from the top down."""

from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QFontMetricsF

from ... import theme


def prose_height(text: str, width: float, size: int) -> float:
    """The height that `Pen.paragraph` needs."""
    if not text:
        return 0
    return (
        QFontMetricsF(theme.font(size))
        .boundingRect(QRectF(0, 0, width, 0), Qt.TextFlag.TextWordWrap, text)
        .height()
    )
