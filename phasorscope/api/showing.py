"""`phasorscope.show` and `phasorscope.flatten`"""

from collections.abc import Iterator, Mapping, ValuesView
from typing import Any

from ..core.arrays import Array
from ..core.engine.contract import Experiment, refuse_unused
from ..core.engine.run import Run
from ..core.errors import InputError
from ..core.files.contents import Contents, Entry, entries_of
from ..core.files.inputs import Opened
from ..core.systems.factorize import FAMILY
from ..core.systems.factorize.settings import FactorizeSettings
from .seeds import checked_seed

NAME = "Your resonator"


def show(
    composite: Any, codebooks: Any, history: Any = None, *, labels: Any = None, seed: int = 0, **settings: Any
) -> None:
    """Open the debugger on your own problem, and return when its window is closed.

    `codebooks` is a list of (D, N) matrices, a dictionary of them by name, or one (F, D, N) stack. `history` holds
    your loop's estimates, (iterations, F, N). `labels` names the code vectors, in a list or dictionary like
    `codebooks`. Arrays may be NumPy's, torch's or torchhd's. `settings` are those of `--set`.
    """
    opened = prepared(composite, codebooks, history, labels, seed, settings)
    from ..gui.application import launch

    launch(opened, None)


def flatten(nested: Any) -> dict[str, Array]:
    """The arrays in any nesting of dictionaries, lists and tensors, by name, for `np.savez(path, **flatten(…))`."""
    return {entry.name: entry.values for entry in entries_of(nested)}


def prepared(
    composite: Any, codebooks: Any, history: Any, labels: Any, seed: int, settings: Mapping[str, Any]
) -> Opened:
    """What `show` opens, without the window."""
    from ..core.systems.examine.opening import puzzle_from

    seed = checked_seed(seed)
    books = list(codebooks) if isinstance(codebooks, Iterator | ValuesView) else codebooks
    given = {"composite": composite, "codebooks": books, "history": history, "labels": labels}
    # Copies, because the caller's loop may go on to change its arrays in place.
    entries = tuple(Entry(entry.name, entry.values.copy()) for entry in entries_of(given))
    required = ("composite", "codebooks") if history is None else ("composite", "codebooks", "history")
    for name in required:
        if not any(entry.is_numeric and entry.name.startswith(name) for entry in entries):
            raise InputError(f"The argument {name} holds no numbers.")
    chosen = FactorizeSettings.parse({"composite": "composite", "codebooks": "codebooks", **settings})
    puzzle = puzzle_from(Contents(NAME, entries), chosen)
    refuse_unused(settings, puzzle)
    return Opened(Run(Experiment(FAMILY, chosen, seed, puzzle, NAME)))
