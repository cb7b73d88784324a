"""The window's commands that copy or save pictures, numbers and video."""

from pathlib import Path
from typing import TYPE_CHECKING

from PyQt6.QtWidgets import QApplication, QInputDialog

from ...core.arrays import Array
from ...core.engine.jobs import Job
from ...core.errors import InputError
from ...core.files.brian2 import SUFFIX as SCRIPT
from ...core.files.tables import save_arrays
from ...core.lectures.draft import Draft
from ...core.systems.spiking.family import network_for_brian2
from .. import theme
from ..dialogs import Button, ask, ask_where_to_save
from ..lecture.capture import view_of
from ..panel_view import PanelView
from ..shell import Shell
from ..sound import default_device
from ..tasks import as_job
from . import figures
from .figures import VIDEO_SUFFIXES, Figure
from .handout import write_handout
from .recorder import Recorder

if TYPE_CHECKING:
    from .film import Film

# Twice the screen's pixels, so that a picture stays sharp on a slide.
SCALE = 2
VIDEO_SIZES = ("1280×720", "1920×1080", "2560×1440", "3840×2160")
CAPTIONS = {
    "In the picture, and as a subtitle file": "burned",
    "Only as a subtitle file": "file",
    "None": "none",
}
NO_LECTURE = "There is no lecture. Open one, or add this view as a beat."


def _of_view(view: PanelView) -> Figure:
    panel, shot = view.panel, view.shot()
    # A figure may have other defaults than the screen, and the user wants what is in view.
    panel.chosen |= {option.key: panel.choice(option.key, shot) for option in panel.options(shot)}
    return Figure.of_panel(panel, shot, view.width(), view.height())


def _copy(figure: Figure) -> None:
    if clipboard := QApplication.clipboard():
        clipboard.setImage(figure.image(SCALE))


def _save(window: Shell, figure: Figure, name: str) -> None:
    if path := ask_where_to_save(window, "Save the picture", name, figures.SUFFIXES):

        def write() -> None:
            figure.save(path, SCALE)
            window.say(f"Saved {path}")

        window.page.session.attempt(write)


def copy_window(window: Shell) -> None:
    _copy(Figure.of_widget(window.content))


def copy_panel(view: PanelView) -> None:
    _copy(_of_view(view))


def save_window(window: Shell) -> None:
    window.page.player.pause()
    for view in window.page.views.values():
        view.pointer_left()
    _save(window, Figure.of_widget(window.content), window.page.workspace.family)


def save_panel(window: Shell, view: PanelView) -> None:
    window.page.player.pause()
    _save(window, _of_view(view), view.panel.name)


def save_data(window: Shell, view: PanelView) -> None:
    window.page.player.pause()
    if path := ask_where_to_save(window, "Save the data", view.panel.name, (".csv", ".npz")):
        title = f"Saving {path.name}"

        def write(arrays: dict[str, Array]) -> None:
            window.tasks.start(path, title, save_arrays(path, arrays), lambda _: window.say(f"Saved {path}"))

        # Replaying reads the run, which the window may move meanwhile, so only the writing gets a thread.
        window.tasks.start(view, title, view.panel.gather(view.shot()), write, threaded=False)


def save_brian2_script(window: Shell) -> None:
    window.page.player.pause()
    experiment, settings = window.page.session.run.experiment, window.page.session.run.settings
    try:
        network = network_for_brian2(experiment, settings)
    except InputError as error:
        window.say(str(error), is_error=True)
        return
    if path := ask_where_to_save(window, "Export to Brian2", "network", (SCRIPT,)):
        job = as_job(lambda: network.write(path))
        window.tasks.start(path, f"Saving {path.name}", job, lambda _: window.say(f"Saved {path}"))


def _ask_for_film(window: Shell, name: str, *, has_captions: bool = False) -> "Film | None":
    from .film import Film

    window.page.player.pause()
    if not (path := ask_where_to_save(window, "Export video", name, VIDEO_SUFFIXES)):
        return None
    size, accepted = QInputDialog.getItem(window, "Export video", "Size:", VIDEO_SIZES, 1, editable=False)
    if not accepted:
        return None
    width, height = map(int, size.split("×"))
    captions = next(iter(CAPTIONS))
    if has_captions:
        captions, accepted = QInputDialog.getItem(
            window, "Export video", "Captions:", CAPTIONS, editable=False
        )
    return Film.of(path, width, height, None, theme.current().name, CAPTIONS[captions]) if accepted else None


def _export(window: Shell, path: Path, job: Job[str] | Job[None]) -> None:
    window.tasks.start(
        path,
        f"Rendering {path.name}",
        job,
        lambda note: window.say(f"Saved {path}. {note}" if note else f"Saved {path}"),
        threaded=False,
    )


def save_run_video(window: Shell) -> None:
    from .film import film_run

    page = window.page
    if film := _ask_for_film(window, page.workspace.family):
        _export(window, film.path, film_run(page.session.run.twin(), page.view_state() | view_of(page), film))


def save_lecture_video(window: Shell, draft: Draft) -> None:
    from .film import film_lecture

    beats = draft.lecture.beats
    has_captions = any(
        beat.caption or any(action.do == "caption" for action in beat.actions) for beat in beats
    )
    if not beats:
        window.say(NO_LECTURE, is_error=True)
    elif film := _ask_for_film(window, Path(draft.name).stem, has_captions=has_captions):
        _export(window, film.path, film_lecture(draft, film))


def save_handout(window: Shell, draft: Draft) -> None:
    if not draft.lecture.beats:
        window.say(NO_LECTURE, is_error=True)
    elif path := ask_where_to_save(window, "Export a handout", Path(draft.name).stem, (".pdf",)):
        has_notes = any(beat.notes.strip() for beat in draft.lecture.beats)
        with_notes = has_notes and _agrees(window, "Export a handout", "Include the speaker's notes?")
        _export(window, path, write_handout(draft, path, "light", with_notes=with_notes))


def _agrees(window: Shell, title: str, question: str) -> bool:
    return ask(window, title, question, Button.Yes | Button.No, Button.No) == Button.Yes


def toggle_recording(window: Shell, recorder: Recorder) -> None:
    if finished := recorder.path:
        window.say(f"Saved {finished}")
        window.page.session.attempt(recorder.stop)
    elif path := ask_where_to_save(window, "Record to", "recording", VIDEO_SUFFIXES):
        device = default_device(is_input=True) if path.suffix.lower() != ".gif" else None
        question = f"Record the microphone too ({device and device.description()})?"
        with_sound = device is not None and _agrees(window, "Record the window", question)
        window.page.session.attempt(lambda: recorder.start(path, with_sound=with_sound))
