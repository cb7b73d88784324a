"""Splitting a stream into what is there and how it moves: s(t) = form ⊙ motion(t)."""

from ...files.streams import opening

SUFFIXES = opening.SUFFIXES
