import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import chicago_env
import chicago_lab
from chicago_agents import make
from chicago_lab.datasets import reading, writing
from chicago_lab.datasets.reading import recorded_batches
from support.bots import BOTS
from support.command import chicago
from support.runs import outputs, tiny, wins

pa, pq = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
pytestmark = pytest.mark.usefixtures("no_reports")
SAMPLE = Path(__file__).parents[1] / "samples" / "dataset-v1.parquet"
ALL = ("discard", "call", "trick")


@pytest.fixture(autouse=True)
def _at_home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_rows_are_the_decisions_of_a_tournaments_games(capfd, monkeypatch):
    monkeypatch.setattr(writing, "_GAMES_AT_ONCE", 3)
    monkeypatch.setattr(writing, "_ROWS_A_GROUP", 200)
    options = ["--games", 5, "--players", 3, "--seed", 4, "--rule", "max_rounds=7", "--json"]
    status, out, _ = chicago(
        capfd, "dataset", "heuristic", "random", "--out", "d/x.parquet", *options
    )
    settings = {"players": 3, "seed": 4, "rules": {"max_rounds": 7}, "duplicate": False}
    chicago_lab.tournament(["heuristic", "random"], games=5, records=5, out="t", **settings)
    expected = []
    for number, path in enumerate(sorted(Path("t/records").iterdir()), 1):
        record = chicago_env.Record.load(path)
        expected += [
            {
                "game": number,
                "round": view.round,
                "seat": view.seat,
                "agent": record.names[view.seat],
                "phase": view.phase,
                "observation": view.observation.tolist(),
                "action_mask": view.action_mask.tolist(),
                "action": view.moves[moment.move],
                "move": moment.move,
                "won": record.winner == view.seat,
            }
            for moment in record.moments()
            if (view := moment.asked) and moment.move
        ]
    assert pq.read_table("d/x.parquet").to_pylist() == expected
    assert (status, json.loads(out)["rows"], json.loads(out)["games"]) == (0, len(expected), 5)


def test_the_stored_sample_is_what_its_description_gives_and_can_be_learned_from():
    described = json.loads(pq.read_schema(SAMPLE).metadata[b"chicago"])
    settings = {key: described[key] for key in ("games", "players", "rules", "seed")}
    chicago_lab.dataset(described["agents"], "x.parquet", **settings)
    stored = pq.read_table(SAMPLE)
    assert pq.read_table("x.parquet", columns=stored.column_names).to_pylist() == stored.to_pylist()
    assert len(next(recorded_batches(SAMPLE, ALL, 1, 0, 500))[0]) == 500


def test_nothing_is_overwritten_unasked_or_left_half_written():
    chicago_lab.dataset(["basic"], "x.parquet", games=1)
    before = Path("x.parquet").read_bytes()
    with pytest.raises(FileExistsError, match="--overwrite"):
        chicago_lab.dataset(["random"], "x.parquet", games=1)
    with pytest.raises(chicago_lab.PluginError, match=r"Faulty raised .* of game"):
        chicago_lab.dataset([f"{BOTS}:Faulty"], "x.parquet", games=20, overwrite=True)
    with pytest.raises(ValueError, match=r"ends in \.parquet"):
        chicago_lab.dataset(["basic"], "x.csv")
    assert [(path.name, path.read_bytes()) for path in Path().iterdir()] == [("x.parquet", before)]


@pytest.mark.slow
def test_imitation_learns_a_datasets_moves():
    chicago_lab.dataset(["basic"], "x.parquet", games=400)
    imitate = {"data": "x.parquet", "steps": 100_000, "minibatch": 256}
    train = {"steps": 0, "checkpoints": 1, "selection": {"games": 2}, "imitate": imitate}
    assert wins(chicago_lab.run({"train": train}, "out")) > 0.42
    assert (
        EventAccumulator("out/tensorboard").Reload().Scalars("imitation/agreement")[-1].value > 0.9
    )


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:a pupil of")
@pytest.mark.parametrize("source", ["x.parquet", "games"])
def test_a_run_holds_its_data_and_reproduces_without_the_original(source):
    chicago_lab.dataset(["heuristic"], "x.parquet", games=4)
    chicago_lab.tournament(["heuristic", "basic"], games=2, records=2, out="games")
    overrides = {"train.imitate.steps": 512}
    chicago_lab.run(tiny(imitate=source, steps=256), "out", overrides=overrides)
    chicago_lab.run(tiny(imitate={"data": source}, steps=256), "same", overrides=overrides)
    assert outputs(Path("out")) == outputs(Path("same"))
    Path("x.parquet").unlink(), shutil.rmtree("games")
    assert chicago_lab.reproduce(shutil.move("out", "moved"))["verdict"] == "identical"


@pytest.mark.slow
def test_records_and_a_file_give_the_same_lessons_and_only_real_choices():
    chicago_lab.dataset(["heuristic", "basic"], "x.parquet", games=2)
    chicago_lab.tournament(["heuristic", "basic"], games=2, duplicate=False, out="games")
    rows = [r for r in pq.read_table("x.parquet").to_pylist() if r["phase"] == "trick"]
    expected = sorted((r["observation"], r["action"]) for r in rows if sum(r["action_mask"]) > 1)
    for source in ("x.parquet", "games"):
        observations, _, targets = next(
            recorded_batches(Path(source), ("trick",), 1, 0, len(expected))
        )
        assert (
            sorted(zip(observations.tolist(), targets.argmax(1).tolist(), strict=True)) == expected
        )


def rewritten(change):
    """As another tool would save it: plain lists of doubles, and no description."""
    rows = pq.read_table(SAMPLE).to_pylist()
    pq.write_table(pa.Table.from_pylist([change(row) for row in rows]), "x.parquet")


def test_a_file_that_another_tool_saved_reads_the_same():
    rewritten(lambda row: {key.upper(): value for key, value in row.items()})
    batches = (next(recorded_batches(path, ALL, 1, 0, 9)) for path in (SAMPLE, Path("x.parquet")))
    np.testing.assert_equal(*batches)


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda: None, "there is no file or folder"),
        (lambda: Path("x.parquet").write_text("game,seat"), "is not a Parquet file"),
        (lambda: Path("x.parquet").mkdir(), "holds no decisions"),
        (lambda: rewritten(lambda row: {"action": 1}), "has no column"),
        (lambda: rewritten(lambda row: row | {"observation": [1]}), "a list of 241 or 285 numbers"),
        (lambda: rewritten(lambda row: row | {"action": None}), "each action must be a number"),
        (lambda: rewritten(lambda row: row | {"action": 38}), "action 38 is not one that"),
        (
            lambda: pq.write_table(
                pq.read_table(SAMPLE).replace_schema_metadata({"chicago": '{"version": 9}'}),
                "x.parquet",
            ),
            "upgrade chicago-lab",
        ),
    ],
)
def test_bad_data_is_refused_before_any_training(write, message):
    write()
    with pytest.raises(ValueError, match=f"train.imitate: .*{message}"):
        chicago_lab.run(tiny(imitate="x.parquet"), "out")
    assert not Path("out").exists()


def partitioned(*columns):
    """As pandas writes it, with the files that other tools leave beside the data."""
    table = pq.read_table(SAMPLE).replace_schema_metadata()
    pq.write_to_dataset(table, "x.parquet", partition_cols=list(columns))
    for litter in ("_SUCCESS", "._part.parquet", "_delta_log/0.checkpoint.parquet"):
        Path("x.parquet", litter).parent.mkdir(exist_ok=True)
        Path("x.parquet", litter).touch()
    return Path("x.parquet")


def choices_in(source, count):
    observations, _, targets = next(recorded_batches(source, ALL, 1, 0, count))
    return sorted(zip(observations.tolist(), targets.argmax(1).tolist(), strict=True))


@pytest.mark.parametrize("columns", [["won"], ["phase", "seat"], ["round", "move"]])
def test_a_partitioned_folder_holds_the_same_choices_as_its_file(columns):
    count = sum(sum(mask) > 1 for mask in pq.read_table(SAMPLE)["action_mask"].to_pylist())
    assert choices_in(partitioned(*columns), count) == choices_in(SAMPLE, count)


def test_a_batch_mixes_the_partitions(monkeypatch):
    monkeypatch.setattr(reading, "_ROWS_READ_AT_ONCE", 32)
    _, masks, _ = next(recorded_batches(partitioned("phase"), ALL, 1, 0, 16))
    may_keep_all = masks[:, 0]  # only at a draw
    assert 0 < may_keep_all.sum() < 16


@pytest.mark.filterwarnings("ignore:a pupil of")
def test_a_run_learns_from_a_folder_of_unlike_files_and_holds_a_copy():
    folder = partitioned("phase")
    chicago_lab.dataset(["heuristic"], folder / "club.parquet", games=1, rules="swedish-club")
    chicago_lab.run(tiny(imitate={"data": "x.parquet", "steps": 256}, steps=0), "out")
    shutil.rmtree(folder)
    assert chicago_lab.reproduce("out")["verdict"] == "identical"


def test_a_folder_that_is_partitioned_by_a_needed_column_is_refused():
    with pytest.raises(ValueError, match=r"no column 'action'.* partition by none of them"):
        chicago_lab.run(tiny(imitate=str(partitioned("action"))), "out")


def test_a_dataset_can_hold_each_agents_probabilities_and_values(capfd):
    agents, rules = ["odds", "champion(temperature=1)"], {"max_rounds": 1}
    options = ["--games", 2, "--rule", "max_rounds=1", "--probabilities", "--values"]
    assert chicago(capfd, "dataset", *agents, "--out", "x.parquet", *options).code == 0
    chicago_lab.tournament(agents, games=2, records=2, out="t", rules=rules, duplicate=False)
    records = map(chicago_env.Record.load, sorted(Path("t/records").iterdir()))
    views = [moment.asked for record in records for moment in record.moments() if moment.asked]
    table, players = pq.read_table("x.parquet"), {name: make(name) for name in agents}
    for row, view in zip(table.to_pylist(), views, strict=True):
        agent = players[row["agent"]]
        assert row["probabilities"] == pytest.approx(agent.action_probabilities([view])[0])
        np.testing.assert_allclose(row["values"], agent.action_values([view])[0], atol=1e-5)
        assert row["probabilities"][row["action"]] > 0
    assert json.loads(table.schema.metadata[b"chicago"])["value_units"] == ["points", "win chance"]


class TwoFaced:
    def act(self, view):
        return list(view.moves)[-1]

    def move_probabilities(self, view):
        return {next(iter(view.moves)): 1}


class Recurrent:
    def initial_memory(self):
        return np.zeros(1)

    def act_batch(self, step, memory):
        return step.action_mask.argmax(1), memory


@pytest.mark.parametrize(
    ("agent", "column", "message"),
    [
        ("search", "probabilities", "can only be sampled"),
        ("basic", "values", "estimates values"),
        (TwoFaced, "probabilities", "gives no probability"),
        (Recurrent, "values", "has a memory"),
    ],
)
def test_a_column_that_the_agent_cannot_fill_is_refused(agent, column, message):
    with pytest.raises(ValueError, match=message):
        chicago_lab.dataset([agent], "x.parquet", games=2, **{column: True})
    assert not list(Path().iterdir())


def test_imitation_is_given_the_stored_probabilities():
    chicago_lab.dataset(["random"], "x.parquet", games=1, rules="mini", probabilities=True)
    _, masks, targets = next(recorded_batches(Path("x.parquet"), ALL, 1, 0, 4))
    np.testing.assert_allclose(targets, masks / masks.sum(axis=1, keepdims=True))
    table = pq.read_table("x.parquet")
    even = pa.array([[1 / 39] * 39] * len(table))
    pq.write_table(
        table.drop_columns("probabilities").append_column("probabilities", even), "y.parquet"
    )
    with pytest.raises(ValueError, match="add up to 1 over its legal actions"):
        next(recorded_batches(Path("y.parquet"), ALL, 1, 0, 4))
