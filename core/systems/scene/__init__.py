"""Taking a picture apart into objects, each with a shape, a color and a place."""

from ...files import pictures

SUFFIXES = pictures.SUFFIXES
