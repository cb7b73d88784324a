"""The panels of a scene."""
