"""The resonator's update rule as settings, so that each choice in it can be switched."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any, ClassVar, Literal

from pydantic import field_validator

from ..engine.settings import Knob, Settings, setting
from ..errors import InputError
from .recipes import BEST, CLASSIC, TALK, Bundles, Recipe, recipe_named, recipes

_rule = partial(setting, group="Rule", scope="live")


class Rule(Settings):
    """The choices that every resonator offers."""

    bundles: ClassVar[Mapping[str, Mapping[str, Mapping[str, Any]]]] = {
        "rule": {"default": BEST, "classic": CLASSIC, "talk": TALK}
    }

    rule: Literal["default", "classic", "talk"] = _rule(
        "default",
        "Rule",
        "Sets all the choices below. Classic is Kent et al.'s rule; talk is that rule with "
        "all factors updated at once.",
    )
    order: Literal["in-turn", "at-once"] = _rule(
        "in-turn",
        "Order",
        "Whether a factor hears the others' newest estimates, or those of the last iteration.",
    )
    normalization: Literal["phase", "length", "none"] = _rule(
        "phase",
        "Normalization",
        "g(·): keep each component's phase or sign, scale the whole vector to a fixed length, or do nothing.",
    )
    start: Literal["superposition", "random"] = _rule(
        "superposition", "Start", "Begin from the sum of all code vectors, or from a random mixture of them."
    )
    whitening: bool = _rule(
        False,
        "Whitening",
        "Discount what the code vectors of a codebook have in common. Random ones have "
        "nothing in common, so it leaves them alone.",
    )
    rectify: bool = _rule(False, "Rectify", "Keep only the positive real part of the activations.")
    sharpening: float = _rule(
        1.0,
        "Sharpening",
        "Raise the activations to this power, so that strong ones gain on weak ones.",
        ge=1,
        le=16,
    )
    hardening: float = _rule(
        0.0,
        "Hardening",
        "Add this to the power for each update that a winner has held, so that a factor commits "
        "as it grows sure.",
        ge=0,
        le=8,
    )
    sparse: bool = _rule(False, "Sparse", "Pass on only the K strongest activations.")
    keep: int = _rule(
        0,
        "Keep K",
        "K for the sparse rule. With 0 it follows from N, D and the number of factors.",
        ge=0,
        le=100_000,
    )
    fatigue: float = _rule(
        0.0,
        "Fatigue",
        "Subtract what a factor passed on last time, in units of the chance activation. This "
        "drives the search out of wrong fixed points.",
        ge=0,
        le=10,
    )
    noise: float = _rule(
        0.0, "Noise", "Gaussian noise on the activations, in units of the chance activation.", ge=0, le=10
    )


class SearchRule(Rule):
    """A rule for searching a large space: any of the named recipes, and the further choices that they need."""

    bundles: ClassVar = {"rule": Bundles()}

    rule: str = _rule(  # type: ignore[assignment]
        "default",
        "Rule",
        "Sets all the choices below. Default is the strongest, classic is Kent et al.'s, stochastic is "
        "Langenegger et al.'s, softmax is Yeung et al.'s, and als to map-seeking are the descent methods "
        "that Kent compared with.",
    )
    breadth: float = _rule(
        0.25,
        "Breadth",
        "Sets K when Keep K is 0: the other factors' mixtures then span this many times N products.",
        ge=0.001,
        le=100,
    )
    threshold: bool = _rule(
        False,
        "Threshold",
        "Pass on only the activations above the level that K of them would reach by chance.",
    )
    memory: float = _rule(
        0.0,
        "Memory",
        "The share of its fatigue that a factor carries over to the next update.",
        ge=0,
        le=0.95,
    )
    echo: float = _rule(
        0.0,
        "Echo",
        "The share to cancel of the activations that only repeat what the factor passed on last time.",
        ge=0,
        le=1,
    )
    tabu: bool = _rule(
        False,
        "Tabu",
        "With two factors, one test settles an entry. Fatigue then lowers its rank for long, so that all are "
        "tested in turn.",
    )
    patience: int = _rule(
        0,
        "Patience",
        "Start afresh when the winners have held this long without verifying. With 0, never.",
        ge=0,
        le=10_000,
    )

    @property
    def recipe(self) -> Recipe:
        return recipe_named(self.rule)

    @classmethod
    def parameters(cls, given: Mapping[str, Any]) -> tuple[Knob, ...]:
        if (name := str(given.get("rule", "default"))) not in recipes():
            raise InputError(f"There is no rule '{name}'. It must be plugged in first")
        return recipes()[name].parameters

    @field_validator("rule")
    @classmethod
    def _is_known(cls, name: str) -> str:
        if name not in recipes():
            raise ValueError(
                f"it should be one of {', '.join(map(repr, recipes()))}, or a rule that you have plugged in"
            )
        return name

    @classmethod
    def knobs(cls) -> list[Knob]:
        return [
            replace(knob, choices=tuple(recipes())) if knob.key == "rule" else knob
            for knob in super().knobs()
        ]


@cache
def classic_rule() -> SearchRule:
    return SearchRule.parse({"rule": "classic"})
