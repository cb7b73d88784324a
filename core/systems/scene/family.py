"""What Scene offers to the builder."""

from ...engine.contract import Family
from . import SUFFIXES
from .acceptance import Acceptance
from .attention import Attention, SizingAttention
from .clutter import ClutterAcceptance, MarkAttention
from .colors import visible_colors
from .composition import Composition, Problem
from .encoders import Encoder, PoseEncoder
from .evidence import Evidence
from .examples import ExampleExplainer
from .explaining import PixelExplainer
from .fitting import Fitter
from .pose_acceptance import PoseAcceptance
from .pose_fitting import PoseFitter
from .resizing import ResizingFitter
from .settings import SceneSettings
from .sources import generate, read
from .system import SceneParser
from .tones import ToneExplainer


def build(settings: SceneSettings, problem: Problem) -> SceneParser:
    evidence, shapes, is_strict = Evidence(problem), problem.shapes, problem.edition > 1
    colors = visible_colors(settings.colors, evidence.origin)
    if settings.pose:
        posed = PoseEncoder(settings, problem, evidence, colors)
        fitter = PoseFitter(evidence, colors, posed.frame, is_strict=is_strict)
        return SceneParser(PixelExplainer(settings, posed, Attention(settings, PoseAcceptance(fitter))))
    encoder = Encoder(settings, problem, evidence, colors)
    if shapes.features is not None:
        return SceneParser(
            (ToneExplainer if shapes.has_tones else ExampleExplainer)(settings, encoder, evidence)
        )
    if not is_strict:
        attention = Attention(settings, Acceptance(Fitter(evidence, colors, is_strict=False)))
    elif evidence.is_lifted:
        attention = MarkAttention(settings, ClutterAcceptance(ResizingFitter(evidence, colors)))
    else:
        acceptance = Acceptance(ResizingFitter(evidence, colors))
        attention = SizingAttention(settings, acceptance, is_windowed=encoder.canvas.is_windowed)
    return SceneParser(PixelExplainer(settings, encoder, attention))


FAMILY = Family(
    "scene",
    "Scene",
    SceneSettings,
    Composition,
    generate,
    build,
    dict.fromkeys(SUFFIXES, read),
    opens_unclaimed=True,
)
