"""Agents' fingerprints as version 1 of `run.json` and `tournament.json` holds them.

They mixed in hashes of the lab's source, which are fixed here at those of the release. So a folder
from then can still tell whether its plug-ins and models are the same.
"""

import hashlib
import itertools
import json
from typing import Any

from chicago_agents.base.agent import Agent
from chicago_agents.bots.shipped import shipped_file
from chicago_agents.models.model import checksum
from chicago_agents.models.policy_agent import PolicyAgent

_SOURCES = {
    "random": "ec00da5dcb9e67d4eb288d8a91590a67a002e28dd0df81a434b9511ab5b0b5b2",
    "basic": "307954abf34e1867ecd86a4363279af43632255ca0b957ee8397abf60f9e7b9d",
    "heuristic": "0d8ceca879145c628b314ec60449df2ff96f4cd669dae28383a64e7872b7f3d4",
    "odds": "482b71234be7e56453c76c3fcc6bdab14aa22bfed57b8bbfbdb0aed147093b26",
    "search": "2454e75f101b5321c974dec9c226c475fab4645f3e527a47c306303bfb2072cd",
    "ppo": "f0efb0fbea68b5267f690415442ce90591bd0bc17e540fc0f11c01cc6995cbf8",
    "champion": "b6f5bcb64a83a661c0cde83582df574dc76ccd6ca7b42e6159fd1f6d72b082b4",
    "model": "7caf7391de558271d1f649e357b85278f04357008fc652c310c52a3cf3793b58",
}
_RULES_THEN = 13


def _hash(text: str, more: bytes = b"") -> str:
    return hashlib.sha256(text.encode() + more).hexdigest()


def first_fingerprint(agent: Agent) -> str:
    kind = type(agent).name
    inner = [first_fingerprint(v) for v in agent.identity().values() if isinstance(v, Agent)]
    if kind not in _SOURCES:
        return _hash("".join(inner)) if inner else agent.fingerprint()
    own = _hash(repr((_SOURCES[kind], sorted(vars(agent)["settings"].items()))))
    if isinstance(agent, PolicyAgent):
        described: Any = agent.model.describe() | {
            "version": 1,
            "partner": inner[0] if inner else None,
        }
        del described["kind"]
        described["rules"] = dict(itertools.islice(described["rules"].items(), _RULES_THEN))
        return _hash(json.dumps([own, checksum(agent.model.tensors), described]))
    if kind == "champion":
        return _hash(own, shipped_file("champion", 1).read_bytes())
    return _hash("".join([own, *inner])) if inner else own
