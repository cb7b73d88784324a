"""The panels of Lie group sparse coding."""
