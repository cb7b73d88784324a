"""The settings of a search: what it runs on, and for how long."""

from functools import partial
from typing import Any, Literal, Self

from pydantic import model_validator

from ..engine.settings import Scope, Settings, setting
from .rule import Rule, SearchRule

Engine = Literal["algebraic", "spiking"]
HARDWARE = "Spiking hardware"
_hardware = partial(setting, group=HARDWARE, scope="live")


def engine_setting(default: Engine) -> Any:
    return setting(
        default,
        "Engine",
        "Compute with complex numbers, or with neurons that hold each phase as the time of a spike.",
        "Engine",
        "start",
    )


class EngineChoice(Settings):
    """The settings that choose and tune the engine."""

    engine: Engine = engine_setting("algebraic")
    network: Literal["auto", "codebook-neurons", "analog-dendrites"] = setting(
        "auto",
        "Network",
        "Codebook neurons compete, and pass on nothing but spikes. Analog dendrites pass on magnitudes too, which "
        "a rule needs unless it is sparse. With auto, that decides.",
        HARDWARE,
        "start",
    )
    copies: int = setting(
        16,
        "Copies",
        "How many codebook neurons stand for each code vector. On sound hardware one does as well, but if all "
        "die, that code vector cannot be found.",
        HARDWARE,
        "start",
        ge=1,
        le=32,
    )
    ticks: int = _hardware(
        16,
        "Ticks per cycle",
        "T: how many different phases a spike can stand for. A change applies from the next cycle, or turn.",
        ge=3,
        le=64,
    )
    jitter: float = _hardware(
        0.0, "Jitter", "The standard deviation of every spike's time, in cycles.", ge=0, le=0.5
    )
    dropped: float = _hardware(0.0, "Dropped spikes", "The share of all spikes that are lost.", ge=0, le=1)
    dead: float = _hardware(0.0, "Dead neurons", "The share of all neurons that never fire.", ge=0, le=1)
    weight_bits: int = _hardware(
        0,
        "Weight bits",
        "The precision of each synapse's real and imaginary part. With 0, they are not rounded.",
        ge=0,
        le=16,
    )

    @property
    def has_dendrites(self) -> bool:
        """Whether it runs on spikes, and on the network with analog dendrites."""
        is_sparse = isinstance(self, Rule) and self.sparse
        chosen = not is_sparse if self.network == "auto" else self.network == "analog-dendrites"
        return self.engine == "spiking" and chosen

    def scope_of_change(self, earlier: Settings) -> Scope:
        """A change of rule may bring other neurons, which cannot go on from the state of these."""
        scope = super().scope_of_change(earlier)
        is_rewired = isinstance(earlier, EngineChoice) and earlier.has_dendrites != self.has_dendrites
        return "start" if scope == "live" and is_rewired else scope


class SearchSettings(EngineChoice, SearchRule):
    """How to factor a composite, whatever it came from."""

    max_iterations: int = setting(
        1000, "Iteration budget", "When to give up.", "Search", "live", ge=1, le=10_000_000
    )
    keep_running: bool = setting(
        False,
        "Keep running",
        "Go on to the end of the budget, even after a solution or a cycle.",
        "Search",
        "live",
    )

    @model_validator(mode="after")
    def _suits_the_engine(self) -> Self:
        if self.recipe.update and self.engine != "algebraic":
            raise ValueError(
                f"The rule '{self.rule}' computes with the magnitudes of weights and estimates, and a spike "
                "carries only a phase, so it runs only with engine=algebraic"
            )
        return self
