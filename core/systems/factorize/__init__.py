"""Factoring a composite vector into one code vector from each codebook: a generated one, or a user's."""

from ...files.problems import READERS

SUFFIXES = (*READERS, "/")
