"""A small and a large input for each feature. Each maker returns the input and its settings."""

import numpy as np
from PIL import Image

from benchmarks import lie, planted, structures, wild_cases
from benchmarks.motion import clips
from benchmarks.scene_cases import BOLD
from phasorscope.core.files.digits import bundled_digits
from phasorscope.core.systems.motion.made import simulated_events


def _arrays(folder, rng, dimension, size, kind="phasor", products=1):
    composite, books, _ = planted.problem(rng, kind, dimension, (size,) * 3)
    for _ in range(products - 1):
        composite = composite + np.prod([book[rng.integers(size)] for book in books], axis=0)
    np.savez(folder / "a.npz", b=composite, **dict(zip("XYZ", books, strict=True)))
    return folder / "a.npz"


def phasors(folder, rng, large):
    return _arrays(folder, rng, *((8000, 500) if large else (1000, 25))), {}


def tables(folder, rng, large):
    composite, books, _ = planted.problem(
        rng, "bipolar", *((8000, (200,) * 3) if large else (500, (20,) * 3))
    )
    for name, array in zip("bXYZ", (composite, *books), strict=True):
        np.savetxt(folder / f"{name}.csv", np.atleast_2d(array), delimiter=",")
    return folder, {}


def sums(folder, rng, large):
    return _arrays(folder, rng, *((8000, 80) if large else (1000, 15)), products=10 if large else 3), {}


def noisy(folder, rng, large):
    composite, books, _ = planted.problem(
        rng, "phasor", *((6000, (150,) * 3) if large else (1000, (20,) * 3))
    )
    noise = rng.normal(size=(2, len(composite)))
    np.savez(folder / "a.npz", b=composite + noise[0] + 1j * noise[1], X=books[0], Y=books[1], Z=books[2])
    return folder / "a.npz", {}


def unsolvable(folder, rng, large):
    composite, books, _ = planted.problem(rng, "phasor", *((4000, (150,) * 3) if large else (500, (15,) * 3)))
    np.savez(folder / "a.npz", b=rng.permutation(composite), X=books[0], Y=books[1], Z=books[2])
    return folder / "a.npz", {}


def history(folder, rng, large):
    dimension, size, iterations = (4000, 150, 300) if large else (500, 20, 30)
    composite, books, _ = planted.problem(rng, "phasor", dimension, (size,) * 3)
    states = planted.loop(composite, books, iterations, keep=0.3, unbind=planted.unchanged)
    np.savez(folder / "a.npz", b=composite, X=books[0], Y=books[1], Z=books[2], history=states)
    return folder / "a.npz", {}


def spikes(folder, rng, large):
    return _arrays(folder, rng, *((8000, 300) if large else (1000, 25))), {"engine": "spiking"}


def letters(folder, rng, large):
    picture, colors = wild_cases.blank((3000, 2000) if large else (120, 90), rng)
    names = rng.choice(list(wild_cases.CAPITALS), 30 if large else 3).tolist()
    wild_cases.laid_out(picture, [(name, wild_cases.glyph(BOLD, name, 20)) for name in names], rng, colors)
    picture.save(folder / "a.png")
    return folder / "a.png", {}


def spiking_letters(folder, rng, large):
    side, objects = (160, 6) if large else (64, 2)
    return "scene", {"engine": "spiking", "width": side, "height": side, "objects": objects}


def turned(folder, rng, large):
    side, objects = (200, 8) if large else (64, 2)
    return "rotated", {"width": side, "height": side, "objects": objects}


def handwriting(folder, rng, large):
    ground = Image.new("RGB", (640, 480) if large else (96, 96))
    wild_cases.handwritten(bundled_digits(), 15 if large else 3, rng, ground, apart=30)[0].save(
        folder / "a.png"
    )
    return folder / "a.png", {"alphabet": "handwritten"}


def memory(folder, rng, large):
    picture, _ = wild_cases.on_paper(bundled_digits(), rng, photographed=True)
    (picture.resize((3000, 2080)) if large else picture).save(folder / "a.jpg")
    return folder / "a.jpg", {"max_glimpses": 20}


def video(folder, rng, large):
    size, frames, zoom = ((1280, 720), 600, 5) if large else ((200, 150), 45, 1)
    scene, places = clips.texture(rng.integers(99)), clips.swaying(np.arange(frames) / clips.RATE, rng)
    return clips.write_video(folder / "a.mp4", (clips.view(scene, at, size, zoom) for at in places)), {}


def events(folder, rng, large):
    scene, times = clips.texture(rng.integers(99)), np.arange(1500 if large else 60) / 300
    places = clips.swaying(np.arange(1500) / 300, rng, 30, 10)
    frames = ((t, clips.view(scene, at, (160, 120)) / 255) for t, at in zip(times, places, strict=False))
    np.savetxt(folder / "a.txt", simulated_events(frames, 0.1, rng)[:, :1_500_000].T, "%.6f %d %d %d")
    return folder / "a.txt", {}


def learning(folder, rng, large):
    digits = bundled_digits()[0][:10] / 255
    poses = (
        (digits[rng.integers(10)], lie.random_pose("shifts", rng)) for _ in range(30_000 if large else 1000)
    )
    np.save(folder / "a.npy", np.array([lie.warped(digit, **pose) for digit, pose in poses]))
    return folder / "a.npy", {}


def tree(folder, rng, large):
    paths = structures.split_tree(rng, *((40, 8) if large else (6, 4)))
    return "tree", {"text": structures.text_of(structures.worded(rng, paths, 200))}


def residues(folder, rng, large):
    return "residues", {"numbers": " + ".join(map(str, rng.integers(10**7 if large else 10**3, size=3)))}


def sweep(folder, rng, large):
    size, trials = ("20..120:6", 30) if large else ("10,20", 10)
    return "capacity", {"rules": "default,classic", "dimension": 1000, "size": size, "trials": trials}


CASES = {
    make.__name__: make
    for make in (
        *(phasors, tables, sums, noisy, unsolvable, history, spikes),
        *(letters, spiking_letters, turned, handwriting, memory),
        *(video, events, learning, tree, residues, sweep),
    )
}
