"""The panels and the toolbar for a user's own problem."""
