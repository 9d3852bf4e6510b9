import pytest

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
