"""Tables in text, as people write them, give the same problem or a message that names the cause."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from phasorscope import InputError
from phasorscope.core.files.delimited import read_table
from tests.core.files.problem_files import answer, made, named
from tests.support import outcome, started


def table(array, cell=str, separator=",", header=None, index=None, end="\n"):
    rows = [[cell(value) for value in row] for row in array.reshape(len(array), -1)]
    if index:
        rows = [[index(number), *row] for number, row in enumerate(rows)]
    if header:
        rows.insert(0, [""] * bool(index) + [header(number) for number in range(array[0].size)])
    return "".join(separator.join(row) + end for row in rows)


def comma(value):
    return f"{value:.5f}".replace(".", ",")


def julia(z):
    return f"{z.real:.5f} {'+-'[int(z.imag < 0)]} {abs(z.imag):.5f}im"


WRITERS = {
    "plain": lambda v: table(np.angle(v)),
    "spaces": lambda v: table(np.angle(v), "{:16.7e}".format, " "),
    "tabs and CRLF": lambda v: table(np.angle(v), separator="\t", end="\r\n"),
    "decimal commas": lambda v: table(np.angle(v), comma, ";"),
    "decimal commas, header and BOM": lambda v: "\ufeff" + table(np.angle(v), comma, ";", "c{}".format),
    "quoted decimal commas": lambda v: table(np.angle(v), lambda x: f'"{comma(x)}"'),
    "pandas": lambda v: table(np.angle(v), header=str, index=str),
    "every row labeled by tens": lambda v: table(np.angle(v), index=lambda n: f"{10 * n + 10}"),
    "pandas with titles by tens": lambda v: table(np.angle(v), header=lambda n: f"{10 * n + 10}", index=str),
    "a block inside a sheet": lambda v: ",Title,\n" + table(np.angle(v), index=lambda n: ",", end=",,\n"),
    "pandas without its index": lambda v: table(np.angle(v), header=str),
    "R": lambda v: table(np.angle(v), header=lambda n: f'"V{n + 1}"', index=lambda n: f'"{n + 1}"'),
    "a title and comments": lambda v: "# made 2026\nMy codebook\n\n" + table(np.angle(v), end=",\n") + "\n\n",
    "NumPy": lambda v: table(v, lambda z: f" ({z.real:.8e}{z.imag:+.8e}j)"),
    "MATLAB": lambda v: table(v, lambda z: f"{z.real:.5f}{z.imag:+.5f}i"),
    "Julia": lambda v: table(v, julia),
    "Julia with tabs and a header": lambda v: table(v, julia, "\t", "x{}".format),
    "R with spaces": lambda v: table(
        v, lambda z: f"{z.real:.5f}{z.imag:+.5f}i", " ", '"V{}"'.format, '"r{}"'.format
    )[1:],
    "MATLAB with spaces": lambda v: table(
        v, lambda z: f"{z.real:.4f} {'+-'[int(z.imag < 0)]} {abs(z.imag):.4f}i", "  "
    ),
    "complex with decimal commas": lambda v: table(
        v, lambda z: f"{z.real:.5f}{z.imag:+.5f}i".replace(".", ","), ";"
    ),
}


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("in_columns", [False, True])
def test_text_files_as_people_write_them(tmp_path, writer, in_columns):
    composite, books, _ = made()
    arrays = {
        **named(book.T if in_columns else book for book in books),
        "b": composite[None] if in_columns else composite,
    }
    for name, array in arrays.items():
        (tmp_path / f"{name}.csv").write_bytes(WRITERS[writer](array).encode())
    (tmp_path / "README.txt").write_text("Three codebooks, and b.\nRun 2 of 5\n")
    problem = started(tmp_path).system.problem
    for read, true in zip((problem.composite, *problem.codebooks), (composite, *books), strict=True):
        assert np.allclose(read, true, atol=1e-3)


def test_headers_and_first_columns_are_labels(tmp_path):
    composite, (x, y, z), truth = made("bits")
    (tmp_path / "X.csv").write_text(table(x, index=lambda n: "ijklm"[n]))
    (tmp_path / "Y.csv").write_text(table(y.T, header=lambda n: f"light {n}"))
    (tmp_path / "Z.csv").write_text(table(z.astype(bool)))
    (tmp_path / "Z_names.txt").write_text("\n".join("abcdefg"))
    (tmp_path / "b.csv").write_text(table(composite, index=str))
    assert answer(tmp_path, "label") == ["ijklm"[truth[0]], f"light {truth[1]}", "abcdefg"[truth[2]]]


def folder_with(folder, text, name="X"):
    """A problem in radians, in which one file is `text` of its array. Gives the true indices."""
    composite, books, truth = made()
    for other, array in {**named(books), "b": composite}.items():
        (folder / f"{other}.csv").write_text((text if other == name else table)(np.angle(array)), "utf-8")
    return truth


LABELS = [
    ["red", "#ff8800", "%", "#", "% of all"],
    ["#ff8800", "#000000", "#123456", "#00ff00", "#1e5000"],
    ["#1", "#2", "#3", "#4", "#5"],
    ["10", "20", "30", "40", "50"],
    ["7", "007", "3", "12", "-5"],
    ["0.1", "0.25", "0.5", "1", "2"],
    ["2026-01-01", "2026-01-02", "1/3/26", "12:30", "5%"],
    ["10", "20", "many", "#30", "40"],
    ["NA", "nan", "true", "x", "total"],
    ["[0, 10]", "a;b", "run 1", "|0>", "µ²"],
]


@pytest.mark.parametrize("labels", LABELS, ids=" ".join)
@pytest.mark.parametrize("place", ["first", "last", "titled", "above", "apart"])
def test_any_label_keeps_its_code_vector(tmp_path, labels, place):
    def quoted(at):
        return f'"{labels[at]}"' if "," in labels[at] else labels[at]

    def text(x):
        return {
            "first": table(x, index=quoted),
            "last": "".join(f"{row},{quoted(at)}\n" for at, row in enumerate(table(x).split())),
            "titled": "name" + table(x, header="c{}".format, index=quoted),
            "above": table(x.T, header=quoted),
            "apart": table(x),
        }[place]

    truth = folder_with(tmp_path, text)
    if place == "apart":
        (tmp_path / "X_labels.txt").write_text("\n".join(labels), "utf-8")
    assert answer(tmp_path) == truth
    assert list(started(tmp_path).system.problem.factors[0].labels) == labels


def test_comments_are_skipped_and_listed(tmp_path):
    def text(x):
        rows = table(x).splitlines()
        return "\n".join(
            ["# 5 by 96, seed 3", *rows[:2], f"# {rows[0]}", f"%{rows[0]}", *rows[2:], "Count,5"]
        )

    assert folder_with(tmp_path, text) == answer(tmp_path)
    assert outcome(tmp_path).details["reading"]["X"] == "codebook: 5 rows, radians; skipped line 1, 4, 5, 9"


CELLS = {
    "list": lambda v: str(v.tolist()),
    "NumPy": str,
    "NumPy's scalars": lambda v: str(list(v)),
    "Julia": lambda v: f"ComplexF64[{', '.join(map(julia, v))}]",
    "R": lambda v: f"c({', '.join(f'{z.real}{z.imag:+}i' for z in v)})",
}


@pytest.mark.parametrize("cell", CELLS)
def test_a_whole_vector_in_one_cell(tmp_path, cell):
    composite, books, truth = made()
    for name, array in {**named(books), "b": composite[None]}.items():
        rows = [f'{name}{at},"{CELLS[cell](vector)}"' for at, vector in enumerate(array)]
        (tmp_path / f"{name}.csv").write_text("\n".join(["name,vector", *rows]))
    assert answer(tmp_path, "label") == [f"{name}{at}" for name, at in zip("XYZ", truth, strict=True)]


def test_a_vector_that_numpy_shortened_is_named(tmp_path):
    folder_with(tmp_path, lambda x: f'a,"{np.ones(2000)}"')
    with pytest.raises(InputError, match=r"X\.csv: a vector was shortened"):
        outcome(tmp_path)


def test_an_index_without_its_values_is_no_composite(tmp_path):
    folder_with(tmp_path, lambda b: table(b, lambda value: "", header=lambda n: "phase", index=str), "b")
    with pytest.raises(InputError, match="In b, line 2, column 2 is empty"):
        outcome(tmp_path)


UNREADABLE = {
    "trailing minus signs": lambda x: table(x, lambda v: f"{abs(v):.3f}" + "-" * int(v < 0)),
    "the same in columns": lambda x: table(x.T, lambda v: f"{abs(v):.3f}" + "-" * int(v < 0)),
    "units": lambda x: table(x, "{:.3f} rad".format),
    "a header alone": lambda x: table(x, header="c{}".format).splitlines()[0],
    "a pandas header alone": lambda x: table(x, header=str, index=str).splitlines()[0],
    "a short header alone": lambda x: "name,vector\n",
    "a title without its column": lambda x: table(x.T, header="c{}".format).replace("c4", "c4,c5"),
    "an empty first column": lambda x: "c" + table(x.T, header="c{}".format, index=lambda n: ""),
    "nothing": lambda x: "",
    "a first row of NA": lambda x: "NA," * 96 + "\n" + table(x),
    "a last row cut short": lambda x: table(x) + "0.1,0.2",
    "a labeled row cut short": lambda x: table(x, index="#f{}".format) + "#fa" + ",0.1" * 20,
    "an open quote": lambda x: table(x, index=lambda n: '"' * (n == 3) + f"x{n}"),
    "a missing component": lambda x: table(x[:, 1:]),
    "a spare component": lambda x: table(np.c_[x, x[:, 5]]),
}


@pytest.mark.parametrize("fault", UNREADABLE)
@pytest.mark.parametrize("name", ["X", "color"])
def test_an_unreadable_codebook_is_named_and_gives_no_smaller_problem(tmp_path, fault, name):
    folder_with(tmp_path, UNREADABLE[fault])
    (tmp_path / "X.csv").rename(tmp_path / f"{name}.csv")
    with pytest.raises(InputError, match=rf"In {name}, |{name} \(5 × 9[57]"):
        outcome(tmp_path)
    assert len(outcome(tmp_path, codebooks="Y,Z").details["factors"]) == 2


@pytest.mark.parametrize("text", ["a\nb, c\nd", 'Colors\n\nid,name\n0.0,a\n1.0,"b, c"\n2.0,d', "a;b, c;d"])
def test_a_list_of_labels(tmp_path, text):
    (tmp_path / "X_labels.csv").write_text(text)
    assert read_table(tmp_path / "X_labels.csv")[0].values.tolist() == ["a", "b, c", "d"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_text_as_windows_saves_it(tmp_path, encoding):
    (tmp_path / "b.csv").write_text("Größe\n0.5\n1.5\n", encoding=encoding)
    assert read_table(tmp_path / "b.csv")[0].values.tolist() == [0.5, 1.5]


def test_a_row_of_totals_is_no_code_vector(tmp_path):
    (tmp_path / "X.csv").write_text("cat,1,-1,1\ndog,1,1,-1\nTotal,2,0,0\n")
    assert read_table(tmp_path / "X.csv")[0].values.tolist() == [[1, -1, 1], [1, 1, -1]]
    (tmp_path / "X.csv").write_text("part,1,-1,1\ntotal,1,1,-1\n")
    assert len(read_table(tmp_path / "X.csv")[0].values) == 2


def test_columns_titled_real_and_imag(tmp_path):
    (tmp_path / "b.csv").write_text("real,imag\n0.5,1.5\n-1.5,0.25\n")
    assert read_table(tmp_path / "b.csv")[0].values.tolist() == [0.5 + 1.5j, -1.5 + 0.25j]


@given(st.integers(0, 999), st.integers(2, 5), st.integers(1, 5), st.sampled_from(",;\t "), st.booleans())
def test_what_numpy_writes_is_read_back(tmp_path_factory, seed, rows, columns, delimiter, is_complex):
    rng, path = np.random.default_rng(seed), tmp_path_factory.getbasetemp() / "table.txt"
    array = rng.standard_normal((rows, columns)) * 10.0 ** rng.integers(-9, 9)
    array = array * np.exp(1j * rng.random(array.shape)) if is_complex else array
    np.savetxt(path, array, delimiter=delimiter, header="a table")
    assert np.array_equal(read_table(path)[0].values, array.squeeze())


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("0.1,oops" + ",0.2" * 94, "line 3, column 2 holds 'oops'"),
        ("#DIV/0!" + ",0.2" * 95, "line 3, column 1 holds '#DIV/0!'"),
        ("0.1," * 95, "line 3 has 95 values"),
        ("0.1," + ",0.2" * 94, "line 3, column 2 is empty"),
    ],
)
def test_a_bad_cell_is_named(tmp_path, line, cause):
    composite, books, _ = made()
    for name, array in {**named(books), "b": composite}.items():
        lines = table(np.angle(array)).splitlines()
        lines[2] = line if name == "Y" else lines[2]
        (tmp_path / f"{name}.csv").write_text("\n".join(lines))
    with pytest.raises(InputError, match=f"In Y, {cause}"):
        outcome(tmp_path)
