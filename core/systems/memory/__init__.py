"""Visual working memory: glimpses of handwritten digits, stored in one vector that answers questions."""

from ...files import pictures

SUFFIXES = pictures.SUFFIXES
