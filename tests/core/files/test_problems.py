"""Users' files in every format and layout give the same problem, or a message that names the cause."""

import argparse
import collections
import pickle
import sys

import h5py
import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

import phasorscope
from benchmarks import planted
from phasorscope import InputError
from tests.core.files.problem_files import SIZES, answer, made, named, saved
from tests.support import outcome, started

ENCODINGS = {
    "complex": ("phasor", lambda v: v),
    "unit length": ("phasor", lambda v: v / 96**0.5),
    "radians": ("phasor", np.angle),
    "radians from 0": ("phasor", lambda v: np.angle(v) % (2 * np.pi)),
    "degrees": ("phasor", lambda v: np.angle(v, deg=True)),
    "int8": ("bipolar", lambda v: v.astype(np.int8)),
    "float16": ("bipolar", lambda v: v.astype(np.float16)),
    "bool": ("bipolar", lambda v: v < 0),
    "uint8": ("bipolar", lambda v: (v > 0).astype(np.uint8)),
}


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("in_columns", [False, True])
def test_every_encoding_in_rows_or_columns(tmp_path, encoding, in_columns):
    kind, write = ENCODINGS[encoding]
    composite, books, truth = made(kind)
    arrays = named(write(book.T if in_columns else book) for book in books)
    assert (
        answer(saved(tmp_path, **arrays, thing=write(composite[:, None] if in_columns else composite[None])))
        == truth
    )


@pytest.mark.parametrize("axes", [(0, 1, 2), (0, 2, 1), (2, 1, 0), (1, 2, 0)])
def test_a_stack_with_its_axes_in_any_order(tmp_path, axes):
    composite, books, truth = made(sizes=(9, 9, 9))
    assert answer(saved(tmp_path, stack=np.transpose(books, axes), b=composite)) == truth


def test_unrelated_arrays_are_left_alone(tmp_path):
    composite, books, truth = made()
    rng, chosen = np.random.default_rng(0), [book[at] for book, at in zip(books, truth, strict=True)]
    others = {
        "seed": 3, "idx": truth, "weights": rng.standard_normal((4, 96)), "picked": chosen, "first": chosen[0],
        "errors": rng.random(96), "gram": books[0].conj().T @ books[0], "estimates": np.sign(chosen) * 1j,
        "energy_history": rng.random(40), "title": "a run", "final": planted.loop(composite, books, 1)[-1],
    }  # fmt: skip
    assert answer(saved(tmp_path, **others, **named(books), vector=composite)) == truth


def test_real_and_imaginary_parts_are_joined(tmp_path):
    composite, books, truth = made()
    arrays = {**named(books), "b": composite}
    parts = {
        f"{name}_{part}": getattr(array, part) for name, array in arrays.items() for part in ("real", "imag")
    }
    assert answer(saved(tmp_path, **parts)) == truth


def test_an_unwrapped_sum_of_angles_and_mixed_vectors(tmp_path):
    composite, books, truth = made()
    angles = [np.angle(book) for book in books]
    assert (
        answer(saved(tmp_path, **named(angles), b=sum(a[at] for a, at in zip(angles, truth, strict=True))))
        == truth
    )
    signs = np.sign(books[0].real)
    mixed = signs[truth[0]] * books[1][truth[1]] * books[2][truth[2]]
    assert answer(saved(tmp_path, **named([signs, *books[1:]]), b=mixed)) == truth
    assert answer(saved(tmp_path, **named(angles), b=composite)) == truth


def test_the_composite_keeps_its_magnitudes(tmp_path):
    composite, books, _ = made()
    sizes = np.linspace(1, 3, 96)
    kept = np.abs(started(saved(tmp_path, **named(books), b=composite * sizes)).system.problem.composite)
    assert np.allclose(kept / kept[0], sizes, atol=1e-5)


def test_names_become_labels(tmp_path):
    composite, (x, y, z), truth = made(sizes=(5, 5, 7))
    words = {"color_names": list("abcde"), "labels_shape": list("fghij"), "words": list("klmnopq")}
    path = saved(tmp_path, colors=x, shape=y, place=z, b=composite, **words)
    assert answer(path, "name") == ["colors", "shape", "place"]
    assert answer(path, "label") == [labels[at] for labels, at in zip(words.values(), truth, strict=True)]


def test_matlab_cells_structures_and_stacks(tmp_path):
    composite, books, truth = made()
    cell = np.empty((1, 3), object)
    cell[0] = [book.T for book in books]
    savemat(tmp_path / "a.mat", {"C": cell, "b": composite, "names": np.array(["hue", "form", "at"], object)})
    assert answer(tmp_path / "a.mat") == truth
    assert answer(tmp_path / "a.mat", "name") == ["hue", "form", "at"]
    savemat(tmp_path / "b.mat", {"data": {**named(books), "s": composite}}, do_compression=True)
    assert answer(tmp_path / "b.mat") == truth
    composite, books, truth = made(sizes=(6, 6, 6))
    savemat(tmp_path / "c.mat", {"X": np.transpose(books), "b": composite})
    assert answer(tmp_path / "c.mat") == truth


def test_matlab_version_7_3(tmp_path):
    composite, books, truth = made()
    path = tmp_path / "p.mat"
    with h5py.File(path, "w", userblock_size=512) as file:
        # Text of several pages, which the library cannot convert.
        file["pages"] = np.full((2, 3, 2), 65, np.uint16)
        file["pages"].attrs["MATLAB_class"] = np.bytes_("char")
        for name, array in {**named(books), "b": composite[None]}.items():
            file[name] = array.view([("real", "f8"), ("imag", "f8")])
            file[name].attrs["MATLAB_class"] = np.bytes_("double")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")
    assert answer(path) == truth
    assert outcome(path).details["reading"]["pages"] == "ignored: the char array cannot be read"


def test_a_matlab_workspace_with_other_variables(tmp_path):
    composite, (x, y, z), truth = made("bipolar")
    others = {
        "tmp": np.empty((0, 0)),
        "links": sparse.eye(10**5),
        "T": "text",
        "cells": np.array([[], "a"], object),
    }
    savemat(tmp_path / "p.mat", {**others, **named([sparse.csc_array(x * 1.0), y, z]), "b": composite})
    assert answer(tmp_path / "p.mat") == truth


@pytest.mark.parametrize("name", ["p.mat", "p.txt"])
def test_octave_text_is_refused_with_advice(tmp_path, name):
    matrix = "# name: {}\n# type: matrix\n# rows: 2\n# columns: 2\n 1 -1\n -1 1\n\n"
    (tmp_path / name).write_text("# Created by Octave 9.2.0\n" + matrix.format("X") + matrix.format("Y"))
    with pytest.raises(InputError, match="save -v7"):
        started(tmp_path / name)


@pytest.mark.parametrize("fields", [("r", "i"), ("real", "imag"), ("re", "im")])
def test_plain_hdf5(tmp_path, fields):
    composite, books, truth = made()
    with h5py.File(tmp_path / "p.h5", "w") as file:
        for name, array in {**named(books), "b": composite}.items():
            file[f"run/{name}"] = array.view([(field, "f8") for field in fields])
        file["run/X_labels"], file["nothing"], file["title"] = list("abcde"), h5py.Empty("f"), "a run"
        file["run/again"], file["dangling"] = file["run"], h5py.SoftLink("/gone")
    assert answer(tmp_path / "p.h5") == truth
    assert answer(tmp_path / "p.h5", "label")[0] == "abcde"[truth[0]]


def test_hdf5_opens_no_other_file(tmp_path):
    composite, (x, y, z), _ = made()
    with h5py.File(tmp_path / "other.h5", "w") as file:
        file["Z"] = z
    z.tofile(tmp_path / "raw")
    layout = h5py.VirtualLayout(z.shape, z.dtype)
    layout[:] = h5py.VirtualSource(str(tmp_path / "other.h5"), "Z", z.shape)
    for add in (
        lambda file: file.update(Z=h5py.ExternalLink("other.h5", "Z")),
        lambda file: file.create_dataset("Z", z.shape, z.dtype, external=str(tmp_path / "raw")),
        lambda file: file.create_virtual_dataset("Z", layout),
    ):
        with h5py.File(tmp_path / "p.hdf5", "w") as file:
            file.update(X=x, Y=y, b=composite)
            add(file)
        with pytest.raises(InputError, match="In Z, the data lies in another file"):
            outcome(tmp_path / "p.hdf5")


@pytest.mark.parametrize("is_stacked", [False, True])
def test_real_and_imaginary_parts_along_a_last_axis(tmp_path, is_stacked):
    composite, books, truth = made(sizes=(20, 20))
    arrays = {
        "b": composite,
        **({"stack": np.array(books)} if is_stacked else {"X": books[0], "Y": books[1]}),
    }
    pairs = {name: np.stack([array.real, array.imag], -1) for name, array in arrays.items()}
    assert answer(saved(tmp_path, **pairs)) == truth


def test_a_last_axis_of_two_codebooks_is_no_pair(tmp_path):
    composite, books, truth = made("bipolar", (9, 9))
    path = saved(tmp_path, stack=np.transpose(books) * 1.0, b=np.transpose([-composite, composite]) * 1.0)
    assert answer(path, composite="b[1]") == truth


def test_an_unrelated_pickle_is_named_and_passed_over(tmp_path):
    composite, books, truth = made()
    path = saved(tmp_path, **named(books), b=composite, config={"seed": 1}, spare=[])
    assert answer(path) == truth
    assert {"code": "left-out", "text": "Could not be read: config."} in outcome(path).details["notes"]
    for name in ("W", "history"):
        with pytest.raises(InputError, match=f"In {name}, the data is a pickle"):
            outcome(saved(tmp_path, **named(books), b=composite, **{name: books[0].astype(object)}))


def test_numbers_as_labels_and_labels_that_do_not_fit(tmp_path):
    composite, books, truth = made()
    path = saved(tmp_path, **named(books), b=composite, X_labels=np.arange(5) * 10, Y_labels=list("abc"))
    assert answer(path, "label")[0] == str(10 * truth[0])
    assert "Y_labels has 3 labels for the 6 code vectors of Y" in outcome(path).advice


def test_a_structured_array_and_arrays_side_by_side(tmp_path):
    composite, books, truth = made()
    arrays = {**named(books), "b": composite}
    record = np.array(tuple(arrays.values()), [(name, a.dtype, a.shape) for name, a in arrays.items()])
    (tmp_path / "one").mkdir()
    np.save(tmp_path / "one/p.npy", record)
    for name, array in arrays.items():
        np.save(tmp_path / name, array)
    assert answer(tmp_path / "one/p.npy") == answer(tmp_path) == answer(tmp_path / "b.npy") == truth


def with_nan(array):
    return np.where(np.arange(96) == 7, np.nan, array)


@pytest.mark.parametrize(
    ("name", "spoil", "cause"),
    [
        ("Y", with_nan, r"Y holds NaN, first at index \[0, 7\]"),
        ("Z", lambda z: z.real * np.nan, "Z holds NaN"),
        ("Z", lambda z: z[:, :12], r"Z \(7 × 12\)"),
        ("b", with_nan, "b holds NaN"),
        ("Z", lambda z: z[:0], "Z is empty"),
        ("Z", lambda z: np.array([]), "Z is empty"),
        ("b", lambda b: b[:0], "b is empty"),
        ("Z", lambda z: z[:, :90], r"Z \(7 × 90\).*96"),
        ("b", lambda b: b[:90], "b has 90 components"),
        ("X", lambda x: x * (np.arange(5) != 2)[:, None], "X holds a vector of zeros, at index 2"),
    ],
)
def test_bad_arrays_are_named(tmp_path, name, spoil, cause):
    composite, books, _ = made()
    arrays = {**named(books), "b": composite}
    with pytest.raises(InputError, match=f"p.npz: .*{cause}"):
        outcome(saved(tmp_path, **{**arrays, name: spoil(arrays[name])}))


def ambiguous_files():
    composite, books, truth = made()
    yield {**named(books), "one": composite, "two": composite[::-1]}, {"composite": "one"}, truth
    yield {**named(books), "b": [composite[::-1], composite]}, {"composite": "b[1]"}, truth
    turns = {name: np.angle(a) / (2 * np.pi) % 1 for name, a in {**named(books), "b": composite}.items()}
    yield turns, {"values": "turns"}, truth
    composite, books, truth = made(sizes=(24, 24), dimension=24)
    yield {"X": books[0].T, "Y": books[1].T, "b": composite}, {"orientation": "columns"}, truth


@pytest.mark.parametrize(("arrays", "choice", "truth"), list(ambiguous_files()))
def test_an_ambiguous_file_is_not_guessed(tmp_path, arrays, choice, truth):
    path, ((key, value),) = saved(tmp_path, **arrays), choice.items()
    with pytest.raises(InputError) as refusal:
        outcome(path)
    assert "--set" in str(refusal.value) and f"{key}={value}" in str(refusal.value)
    assert answer(path, **choice) == truth


def test_a_stack_that_neither_reading_solves_is_asked_about(tmp_path):
    composite, books, _ = made(sizes=(5, 5, 5))
    with pytest.raises(InputError, match="stacking=last"):
        outcome(saved(tmp_path, X=np.transpose(books, (1, 0, 2)), b=composite[::-1]))


def test_settings_apply_only_where_they_mean_something(tmp_path):
    composite, books, truth = made()
    path = saved(tmp_path, **named(books), b=composite)
    assert answer(path, codebooks="Z, X,Y") == [truth[2], truth[0], truth[1]]
    for target, change in (
        (path, {"dimension": 64}),
        (path, {"composite": "q"}),
        ("factorize", {"values": "bits"}),
    ):
        with pytest.raises(InputError, match=next(iter(change))):
            started(target, **change)


class Touches:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


@pytest.mark.parametrize("name", ["p.npy", "p.npz", "p.pkl"])
def test_a_pickle_is_refused_with_a_line_that_converts_it(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    composite, books, truth = made()
    nested = {"books": named(books), "b": composite, "extra": Touches(tmp_path / "ran")}
    with (tmp_path / name).open("wb") as file:
        {"p.npy": np.save, "p.npz": lambda f, d: np.savez(f, **d), "p.pkl": lambda f, d: pickle.dump(d, f)}[
            name
        ](file, nested)
    with pytest.raises(InputError, match="pickle") as refusal:
        started(name)
    assert not (tmp_path / "ran").exists()
    line = str(refusal.value).partition("in Python: ")[2]
    exec(line, {"np": np, "phasorscope": phasorscope})
    assert answer(line.split("'")[1]) == truth


@pytest.mark.parametrize("name", ["p.npz", "p.npy", "p.mat", "p.csv"])
@pytest.mark.parametrize("content", [b"", b"PK\x03\x04 not really \x00\xff" * 20])
def test_a_damaged_file_gets_a_message(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        outcome(tmp_path / name)


def test_a_huge_array_is_refused_from_its_header(tmp_path):
    with (tmp_path / "p.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(
            file, {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
        )
    with pytest.raises(InputError, match="GB"):
        started(tmp_path / "p.npy")


def test_without_torch_the_message_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    (tmp_path / "p.pt").write_bytes(b"PK")
    with pytest.raises(InputError, match=r"pip install torch.*savez"):
        started(tmp_path / "p.pt")


@pytest.mark.parametrize(("version", "is_old"), [("2.5.1+cpu", True), ("2.6.0", False), ("2.10.0", False)])
def test_an_old_torch_is_blamed_and_not_the_file(tmp_path, monkeypatch, version, is_old):
    monkeypatch.setitem(sys.modules, "torch", argparse.Namespace(__version__=version))
    (tmp_path / "p.pt").write_bytes(b"PK")
    with pytest.raises(InputError, match=r"needs torch 2\.6 or newer" if is_old else "damaged"):
        started(tmp_path / "p.pt")


def test_torch_files_hold_tensors_and_nothing_else(tmp_path):
    torch, torchhd = pytest.importorskip("torch"), pytest.importorskip("torchhd")
    for model in ("MAP", "BSC", "FHRR"):
        books = [torchhd.random(size, 128, model) for size in SIZES]
        torch.save({"books": books, "s": books[0][1].bind(books[1][2]).bind(books[2][3])}, tmp_path / "p.pt")
        assert answer(tmp_path / "p.pt") == [1, 2, 3]
    torch.save({"books": books, "extra": Touches(tmp_path / "ran")}, tmp_path / "p.pt")
    with pytest.raises(InputError, match="pickle"):
        started(tmp_path / "p.pt")
    assert not (tmp_path / "ran").exists()


def test_other_things_in_a_torch_file_spoil_nothing(tmp_path):
    torch = pytest.importorskip("torch")
    composite, (x, y, z), truth = made()
    others = {
        "links": torch.eye(4).to_sparse(), "args": argparse.Namespace(n=3), "loss": np.float64(0.5),
        "shell": torch.empty(3, device="meta"), "log": collections.defaultdict(list, a=[1]), "seeds": [2**100],
        "recent": collections.deque([1]), "net": torch.nn.Linear(2, 2),
    }  # fmt: skip
    books = torch.view_as_real(torch.tensor(x)), np.asfortranarray(y), z.astype(">c8")
    torch.save(
        {**others, **named(books), "b": torch.view_as_real(torch.tensor(composite))}, tmp_path / "p.pt"
    )
    assert answer(tmp_path / "p.pt") == truth
    assert outcome(tmp_path / "p.pt").advice == "Could not be read: args, shell, net."
