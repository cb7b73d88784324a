"""What a system must offer to get the timeline, the debugger, saving and export."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Protocol, TypeVar, runtime_checkable

import numpy as np

from ..arrays import Array
from ..errors import InputError
from .frame import Frame
from .settings import Settings


class RandomKey:
    """The randomness of one step, fixed by (seed, step). Most steps need none, so it is made on demand."""

    def __init__(self, *key: int) -> None:
        self._key = key

    def later(self, steps: int) -> "RandomKey":
        """The key of a later step of the same run."""
        return RandomKey(self._key[0], self._key[1] + steps)

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self._key)


@dataclass(frozen=True)
class Event:
    """Something that a step brought about. It is marked on the timeline, and breakpoints can wait for it."""

    kind: str
    text: str


@dataclass(frozen=True, kw_only=True)
class State:
    """The base of every state. Subclasses hold arrays, numbers, strings, tuples and frozen dataclasses."""

    iteration: int = 0
    """How many iterations are complete."""
    closes: str = "iteration"
    """The coarsest of the system's units that ends at this state."""
    events: tuple[Event, ...] = ()
    done: bool = False


@dataclass(frozen=True)
class Intervention:
    """A change that the user makes to a state."""

    action: str
    factor: str | None = None
    index: int | None = None
    amount: float | None = None


@dataclass(frozen=True)
class Tool:
    """An intervention that a system accepts, and what the user must choose for it."""

    action: str
    title: str
    description: str
    needs: tuple[Literal["factor", "index", "amount"], ...] = ()


@dataclass(frozen=True)
class Breakpoint:
    """Stops a run where its expression becomes true or, with `on_change`, takes any new value."""

    expression: str
    on_change: bool = False
    title: str = ""
    enabled: bool = True
    is_template: bool = False
    """Whether it is offered for the user to fill in, and not set as it is."""

    @property
    def described(self) -> str:
        return self.title or self.expression + " changes" * self.on_change


@dataclass(frozen=True)
class Factor:
    """One codebook, as panels label it."""

    name: str
    symbol: str
    """One letter for equations, perhaps with a subscript in LaTeX."""
    labels: tuple[str, ...]
    pictures: Array | None = None
    """(D, height, width) coverage, if the entries are shapes."""
    swatches: Array | None = None
    """(D, 3) RGB, if the entries are colors."""


@dataclass(frozen=True)
class Gauge:
    """The recorded column that the timeline plots, and its range until there are values to fit."""

    column: str
    title: str
    low: float
    high: float
    marks_rises: bool = False
    """Whether a rise is worth marking, as it is for something that one would expect to fall."""


@dataclass(frozen=True, eq=False)
class Profile:
    """What a system says about itself, once, so that the window and the debugger need no special cases."""

    units: tuple[str, ...]
    """What can be stepped by, from fine to coarse."""
    gauge: Gauge
    iteration_unit: str = "iteration"
    """The unit that `State.iteration` counts."""
    span: int = 32
    """How many iterations the timeline and the heat maps make room for at first."""
    factors: tuple[Factor, ...] = ()
    tools: tuple[Tool, ...] = ()
    breakpoints: tuple[Breakpoint, ...] = ()
    """Ready-made breakpoints."""
    watches: tuple[str, ...] = ()
    """Expressions worth plotting."""


S = TypeVar("S", bound=State)


class System(Protocol[S]):
    """A time-stepped dynamical system. All methods are pure, and no state is changed in place.

    It may also offer `leap(state, key)`, a quicker way to its verdict for when nobody watches. That gives a later
    state on the way to the outcome that `step` reaches, and how many steps on it lies.
    """

    state_type: type[S]

    @property
    def profile(self) -> Profile: ...

    def start(self, key: RandomKey) -> S: ...

    def step(self, state: S, key: RandomKey) -> S: ...

    def observe(self, state: S) -> Frame:
        """Must offer at least `Outcome`, `Variables` and `Arrays`."""

    def record(self, state: S) -> Mapping[str, Any]:
        """The few numbers, or small arrays of fixed shape, that are kept for every iteration."""

    def intervene(self, state: S, intervention: Intervention | None, key: RandomKey) -> S:
        """Apply one of `profile.tools`. With None, take over a state that other settings led to."""


Derivation = tuple[Array, Callable[[], Array]]
"""An array of a state, and how to compute it from the problem and the rest of that state."""


@runtime_checkable
class Deriving(Protocol[S]):
    """A system whose saved runs can leave out the arrays that follow from others."""

    state_type: type[S]

    def derivations(self, state: S) -> Iterator[Derivation]:
        """Each may rely on those before it. An array that its derivation does not give exactly is stored."""


Truth = tuple[Mapping[str, str], ...]
"""For each thing to be found, the label of its entry in each factor. For display and scoring only."""


class Source(Protocol):
    """Where a problem came from. A system is given the problem alone, so it cannot reach the truth."""

    @property
    def problem(self) -> Any: ...

    @property
    def truth(self) -> Truth: ...

    @property
    def unused(self) -> Collection[str]:
        """The settings that do not apply, because the user supplied what they would generate."""


def refuse_unused(changes: Collection[str], source: Source) -> None:
    for key in changes:
        if key in source.unused:
            raise InputError(f"The setting '{key}' does not apply to this problem.")


@dataclass(frozen=True)
class Family:
    """A kind of problem, with its settings and the system that runs it."""

    name: str
    title: str
    settings_type: type[Settings]
    source_type: type[Any]
    generate: Callable[[Any, int, "Experiment | None"], Source]
    """(settings, seed, earlier) → a source that keeps whatever the user supplied to the earlier one."""
    build: Callable[[Any, Any], System[Any]]
    """(settings, problem) → the system."""
    readers: Mapping[str, Callable[[Path, Any, int, "Experiment | None"], Source]] = field(
        default_factory=dict
    )
    """For each file suffix that it opens, or "/" for folders: (path, settings, seed, earlier) → a source."""
    claims: Callable[[Path], bool] = lambda path: False
    """Whether a file is its own beyond doubt, where other families read the same suffix."""
    opens_unclaimed: bool = False
    """Whether it gets the files that nobody claims, unless the user is in a workspace that reads them too."""
    edits_are_work: bool = True
    """False where edits are the ordinary use, such as asking or dragging, and no reason to ask about saving."""
    view_of_files: Mapping[str, Any] = field(default_factory=dict)
    """How the window shows a file that it has read, as a preset's `view` does."""


@dataclass(frozen=True)
class Experiment:
    """All that determines a run."""

    family: Family
    settings: Settings
    seed: int
    source: Source
    name: str

    def reposed(self, settings: Settings, seed: int) -> "Experiment":
        return Experiment(self.family, settings, seed, self.family.generate(settings, seed, self), self.name)

    def build(self, settings: Settings | None = None) -> System[Any]:
        return self.family.build(settings or self.settings, self.source.problem)
