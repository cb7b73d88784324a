"""Where the writers keep their own records, away from the user's folders."""

from pathlib import Path


def state_folder() -> Path:
    """Raises OSError if it cannot be made."""
    import platformdirs

    return platformdirs.user_state_path("phasorscope", appauthor=False, ensure_exists=True)
