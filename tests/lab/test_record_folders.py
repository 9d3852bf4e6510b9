"""Which files of a folder count as games to imitate."""

from pathlib import Path

import pytest

from chicago_env import Record
from chicago_lab.datasets.reading import check_data, data_files

RECORD = Path(__file__).parents[1] / "samples" / "records" / "record-cards-v1.json"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_a_game_is_found_in_any_encoding_of_json_and_a_damaged_one_is_named(tmp_path, encoding):
    record = Record.load(RECORD)
    text, game = RECORD.read_text(encoding="utf-8"), tmp_path / "game.json"
    game.write_bytes(text.encode(encoding))
    (tmp_path / "settings.json").write_bytes(b"// not JSON \xff\n{}")
    assert data_files(tmp_path) == [game]
    check_data(tmp_path, record.rules, [record.players])
    game.write_bytes(text[:-20].encode(encoding))
    with pytest.raises(ValueError, match=r"game\.json: it is not valid JSON"):
        check_data(tmp_path, record.rules, [record.players])
