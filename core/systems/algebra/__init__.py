"""A hands-on introduction to phasor algebra: binding, powers, kernels, superposition and moving a picture."""

from ...files import pictures

SUFFIXES = pictures.SUFFIXES
