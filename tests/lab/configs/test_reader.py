import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chicago_lab.configs.reader import as_yaml, read_file, read_text


def read(text):
    return read_text(text, "x.yaml").data


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("3e-4", 0.0003),
        ("1e6", 1_000_000),
        ("2.5E+6", 2_500_000),
        ("1_000_000", 1_000_000),
        ("010", 10),
        ("-.5", -0.5),
        ("1.0", 1.0),
        ("!!float 1e-3", 0.001),
        ("'1e6'", "1e6"),
        ("!!str 12", "12"),
        ("no", "no"),
        ("True", True),
        ("~", None),
        ("12:30", "12:30"),
        ("2026-01-02", "2026-01-02"),
        (r"C:\bots\mine.py:Bot", r"C:\bots\mine.py:Bot"),
    ],
)
def test_scalars(text, value):
    found = read(f"key: {text}")["key"]
    assert (found, type(found)) == (value, type(value))
    assert read(as_yaml({"key": value})) == {"key": value}


def test_aliases_and_merges_give_separate_copies():
    data = read("a: &a {x: [1], y: 2}\nb: {y: 3, <<: *a}\nc: *a")
    assert data == {"a": {"x": [1], "y": 2}, "b": {"x": [1], "y": 3}, "c": {"x": [1], "y": 2}}
    assert data["a"]["x"] is not data["c"]["x"]


LAUGHS = "a0: &a0 [1, 1]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)
TOWER = "a0: &a0 1\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1\nx: 2\nSeed: 2", "line 3: Seed: this key is repeated; it is first set on line 1"),
        ("a:\n  b: !!python/object/apply:os.getcwd []", "line 2: a.b: the tag !!python/object"),
        ("a: !include other.yaml", "the tag !include"),
        (LAUGHS, "at most 20,000 values"),
        (TOWER, "nests at most 24 deep"),
        ("a: " + "[" * 50_000, "nests at most 24 deep"),
        ("a: &a [*a]", "nests at most 24 deep"),
        ("a: 1\nb: *c", "line 2: found undefined alias 'c'"),
        ("a: 1\n---\nb: 2", "line 3: a config is one document"),
        ("a:\n\tb: 1", "line 2: YAML is indented with spaces"),
        ("[a]: 1", "a key must be a plain word"),
        ("a: 1\nb: \x00", "line 2: unacceptable character"),
        ("a: [1\nb: 2", "line 2: "),
    ],
    ids=lambda text: text[:20],
)
def test_refusals_give_the_line(text, message):
    with pytest.raises(ValueError, match=f"^x.yaml, .*{message}"):
        read(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_files_as_people_save_them(tmp_path, encoding, ending):
    path = tmp_path / "x.yaml"
    path.write_bytes(ending.join(["# försök", "a:", "\xa0 b: é", ""]).encode(encoding))
    assert read_file(path) == ({"a": {"b": "é"}}, {(): 2, ("a",): 2, ("a", "b"): 3})


def test_huge_and_misencoded_files_are_refused(tmp_path):
    path = tmp_path / "x.yaml"
    for content, message in ((b"#" * 300_000, "256 KB"), (b"a: 1\nb: \xe9", "line 2: .* UTF-8")):
        path.write_bytes(content)
        with pytest.raises(ValueError, match=message):
            read_file(path)


def test_a_pasted_code_fence_is_named(tmp_path):
    (tmp_path / "x.yaml").write_text("```yaml\nseed: 1\n```\n")
    with pytest.raises(ValueError, match=r"line 1: .*remove the ``` lines"):
        read_file(tmp_path / "x.yaml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_may_come_before_a_pasted_indent(tmp_path, encoding):
    path = tmp_path / "x.yaml"
    path.write_bytes("\ufeff\xa0a:\xa01\r\n\xa0b: |\r\n  x\r\n  y\r\n".encode(encoding))
    assert read_file(path).data == {"a": 1, "b": "x\ny\n"}


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("# åäöåäö\na: 1\nb: \x07".encode(), 3),
        ("# åäöåäö\na: ".encode() + b"\xe9\n\n\n\n", 2),
        ("a: 1".encode("utf-16-le"), 1),
    ],
)
def test_what_is_not_text_is_refused_with_its_line(tmp_path, content, line):
    (tmp_path / "x.yaml").write_bytes(content)
    with pytest.raises(ValueError, match=f"line {line}: .*save it as UTF-8"):
        read_file(tmp_path / "x.yaml")


def written_and_read(data, folder):
    (folder / "x.yaml").write_bytes(as_yaml(data).encode())
    return read_file(folder / "x.yaml").data


@pytest.mark.parametrize(
    "text",
    ["?x", ":x", "-x", "a, b", "[a", "x: y", "#x", "tRue", "nULL", ".iNf", "a\x85b", "\ufeffx", ""],
)
def test_text_that_looks_like_syntax_is_read_back(tmp_path, text):
    data = {"agents": [{"label": text}, text], "grid": {text: [text]}}
    assert written_and_read(data, tmp_path) == data


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.text(st.sampled_from("?:-,[]{}#&*!|>'\"%@`~=\\ \t\r\n\x85\u2028.e1_+aå語"), max_size=8))
def test_any_text_is_read_back(text):
    data = {"label": text, "names": [text]}
    assert read(as_yaml(data)) == data


def test_a_pasted_space_in_a_value_does_not_spoil_the_copy(tmp_path):
    assert written_and_read({"label": "a:\xa0b"}, tmp_path) == {"label": "a: b"}
