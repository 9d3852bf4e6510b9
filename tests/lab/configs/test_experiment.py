import re

import jsonschema
import pytest

import chicago_lab
from chicago_lab.configs.draft import shipped_configs
from chicago_lab.configs.experiment import checked, drafted
from chicago_lab.configs.reader import read_file
from chicago_lab.configs.schema import json_schema
from support.runs import write_bot


@pytest.fixture
def load(tmp_path):
    def load(text, *settings):
        (tmp_path / "x.yaml").write_text(text)
        return checked(drafted(tmp_path / "x.yaml", settings))

    return load


@pytest.mark.parametrize("name", shipped_configs())
def test_shipped_configs_pass_both_schemas(name):
    jsonschema.validate(read_file(shipped_configs()[name]).data, json_schema())
    jsonschema.validate(drafted(name.upper()).config().model_dump(), json_schema())


@pytest.mark.parametrize("data", [{"sed": 1}, {"train": {"ppo": {"lr": 1}}}, {"rules": {"x": 1}}])
def test_the_json_schema_refuses_unknown_keys(data):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(data, json_schema())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1\ntrian: {}", "2: trian: unknown key; did you mean 'train'?"),
        ("train:\n  ppo:\n    epoch: 2", "3: train.ppo.epoch: unknown key; did you mean 'epochs'?"),
        ("train:\n  steps: many", "2: train.steps: must be a whole number, not 'many'"),
        ("train:\n  steps: 1.5", "2: train.steps: must be a whole number, not 1.5"),
        ("train:\n  steps: true", "2: train.steps: must be a number"),
        ("train:\n  ppo: {learning_rate: -1}", "2: train.ppo.learning_rate: must be greater"),
        ("train:\n  ppo: {entropy: [1, .nan]}", "2: train.ppo.entropy.1: must be a finite number"),
        ("train:\n  ppo: {games: 2e5, rollout: 999}", "2: train.ppo.rollout: games × rollout"),
        ("train:\n  ppo: 3", "2: train.ppo: must be a mapping of keys, not 3"),
        ("train:\n  decisions: [cal]", "2: train.decisions: unknown decision 'cal'; did you"),
        ("train:\n  network: cnn", "2: train.network: 'cnn' is unknown; choose from cards, mlp"),
        ("train:\n  imitate: {steps: 5}", "2: train.imitate: name either an 'agent' or the 'data'"),
        (
            "train:\n  opponents:\n  - self\n  - basik",
            "4: train.opponents.1: unknown agent 'basik'",
        ),
        ("train:\n  partner: gone.py:Bot", "2: train.partner: there is no file"),
        ("train:\n  start: basic", "2: train.start: basic is not a model"),
        ("train:\n  start: ppo\n  network: mlp", "3: train.network: the starting model has"),
        ("train:\n  device: gpu", "2: train.device: torch cannot use 'gpu'"),
        ("train: {}\nrules:\n  draws: 1\n  target: 0", "4: rules.target: target must be a whole"),
        ("train: {}\nrules:\n  targt: 9", "3: rules.targt: unknown rule 'targt'; did you mean"),
        ("train: {}\nplayers: 5", "2: players: players must be a whole number from 2 to 4"),
        ("rules: {target: 9}\ntrain: {decisions: call}", "2: train.decisions: under these rules"),
        (
            "train:\n  ppo: {n_steps: 2}",
            "2: train.ppo.n_steps: unknown key; did you mean 'rollout'",
        ),
        ("game: dice\ntrain: {}", "2: train: the dice game has no decisions"),
        ("seed: 1", "1: tournament.agents: a config needs a 'train' section, or a tournament"),
        ("train: {}\ntournament:\n  games: 0", "3: tournament.games: must be greater"),
        ("train: {}\nseeds: [1, x]", "2: seeds.1: must be a whole number, not 'x'"),
        ("train: {}\nseeds: [1, 1]", "2: seeds: must list one or more seeds, each once"),
        ("train: {}\ngrid:\n  train.step: [1]", "3: train.step: unknown key; did you mean 'steps'"),
        ("train: {}\ngrid:\n  players: [2, 7]", "3: players: players must be"),
        ("train: {}\ngrid:\n  seed: [1]", "3: grid.seed: this key cannot vary"),
        ("train: {}\nvariants:\n  a:\n    train.partner: x", "4: train.partner: unknown agent"),
        (
            "train: {}\ntune:\n  space:\n    train.ppo.gamma: {low: 0, high: 2}",
            "4: train.ppo.gamma",
        ),
        ("train: {}\nversion: 5", "2: version: this release reads up to version 4"),
        ("- 1", "1: a config is a mapping"),
        ("", "1: a config is a mapping"),
    ],
)
def test_errors_give_the_file_line_and_key(load, text, message):
    with pytest.raises(ValueError, match=re.escape(f"x.yaml, line {message}")):
        load(text)


def test_short_forms_and_letter_case(load):
    config = load(
        "Rules: {Preset: Swedish, win_at_round_end: yes, chicago_minimum: None}\n"
        "tournament: {agents: [trained, random]}\n"
        "TRAIN:\n"
        "  decisions: Trick, discard\n"
        "  network: MLP\n"
        "  imitate: heuristic\n"
        "  ppo: {learning-rate: 3e-4}\n"
        "  opponents: [self, {agent: mixed, call: {agent: heuristic, boldness: 2}, weight: 3}]\n"
    ).config
    assert (config.rules["no_draw_from"], config.rules["chicago_minimum"]) == (42, None)
    assert config.rules["win_at_round_end"] is True
    assert [entrant.agent for entrant in config.tournament.agents] == ["random"]
    train = config.train
    assert (train.decisions, train.network.kind) == (["discard", "trick"], "mlp")
    assert (train.imitate.agent, train.ppo.learning_rate) == ("heuristic", [0.0003])
    assert [(one.agent, one.weight) for one in train.opponents] == [
        ("self", 1),
        ("mixed(call=heuristic(boldness=2))", 3),
    ]


def test_settings_from_the_command_line(load):
    text = "rules: swedish\ntrain: {partner: heuristic, opponents: [basic, random]}"
    settings = "rules.target=30", "train.partner.boldness=0", "train.opponents.1.weight=1e1"
    config = load(text, *settings, "train.network.hidden=[8, 8]").config
    assert (config.rules["target"], config.rules["caller_leads"]) == (30, True)
    assert config.train.partner == "heuristic(boldness=0)"
    assert (config.train.opponents[1].weight, config.train.network.hidden) == (10, [8, 8])
    for setting, message in (
        ("train.stepz=1", "--set: train.stepz: unknown key; did you mean 'steps'"),
        ("steps=1", "--set: steps: unknown key; did you mean 'train.steps'"),
        ("train.steps", "takes key=value"),
        ("train.opponents.5=basic", "no such place"),
        ("seed=!!python/name:os.system", "is not allowed"),
    ):
        with pytest.raises(ValueError, match=message):
            load(text, setting)


def test_paths_are_relative_to_the_config(load, tmp_path):
    bot = write_bot(tmp_path)
    config = load(f"tournament:\n  agents:\n  - basic\n  - mixed(trick={bot})").config
    entrant, here = config.tournament.agents[1], tmp_path.resolve().as_posix()
    assert entrant.agent == f"mixed(trick={here}/bots/bot.py:Bot(table={here}/table.txt))"
    assert entrant.label == f"mixed(trick={bot})"


def test_variants_are_crossed_with_the_grid(load):
    experiment = load(
        "seed: 4\nseeds: 2\ntrain: {steps: 99}\ngrid: {train.reward: [win, lead]}\n"
        "variants: {plain: , big: {train: {network: {hidden: 256}}}}"
    )
    assert experiment.seeds() == [4, 5]
    assert list(experiment.variants) == [
        f"{name}, reward={reward}" for name in ("plain", "big") for reward in ("win", "lead")
    ]
    train = experiment.variants["big, reward=lead"].train
    assert (train.steps, train.reward, train.network.hidden) == (99, "lead", [256])


def test_a_missing_config_suggests_a_shipped_one():
    with pytest.raises(ValueError, match="did you mean 'quickstart'"):
        drafted("quikstart")


def test_a_rule_in_quotes_means_the_same():
    rules = {
        "target": 30,
        "caller_leads": True,
        "no_draw_from": None,
        "hand_points": [*range(1, 10)],
    }
    quoted = {"target": "30", "caller_leads": "true", "no_draw_from": "null"}
    quoted["hand_points"] = list("123456789")
    assert drafted({"rules": quoted}).config() == drafted({"rules": rules}).config()
    with pytest.raises(ValueError, match=r"rules\.target: .*not 'thirty'"):
        drafted({"rules": {"target": "thirty"}}).config()


@pytest.mark.usefixtures("no_reports")
def test_a_label_that_looks_like_yaml_runs_and_is_stored(tmp_path):
    agents = [{"agent": "basic", "label": "?x"}, {"agent": "random", "label": "tRue"}]
    results = chicago_lab.run({"tournament": {"agents": agents, "games": 2}}, tmp_path / "run")
    assert {row["agent"] for row in results["standings"]} == {"?x", "tRue"}
    stored = drafted(tmp_path / "run").config().tournament.agents
    assert [entrant.label for entrant in stored] == ["?x", "tRue"]
