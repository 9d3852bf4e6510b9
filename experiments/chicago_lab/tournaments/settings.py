"""All that decides a tournament's results. How it is run, such as on how many workers, does not."""

from typing import Annotated, Any, Literal

import pydantic
from pydantic import BeforeValidator, Field

from chicago_env.checks import suggestion

MAX_ENTRANTS = 32
MAX_GAMES = 10**11
MAX_RECORDS = 100_000
MAX_RETRIES = 100
# Folders leave these out while they are off, and so hold what earlier releases' did.
LATER_OPTIONS = ("retries", "fallback", "skip_forced", "adjust_luck")
DEFAULT_GAMES = 2000
DEFAULT_SEQUENTIAL_GAMES = 1_000_000


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"must be a number, not {value}")
    return value


def _lower_case(value: Any) -> Any:
    return value.strip().lower().replace("-", "_") if isinstance(value, str) else value


def _or_a_switch(schema: dict[str, Any]) -> None:
    """pydantic 2.9 cannot make a schema from a `json_schema_input_type` that holds a model."""
    schema["anyOf"].insert(1, {"type": "boolean"})


Whole = Annotated[int, BeforeValidator(_not_a_flag)]
Number = Annotated[float, BeforeValidator(_not_a_flag)]


class _Settings(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Sequential(_Settings):
    """Stop once it is settled which of two agents is better."""

    alpha: Number = Field(
        0.05, gt=0, lt=1, description="The chance of naming a winner between equal agents."
    )
    beta: Number = Field(
        0.05, gt=0, lt=1, description="The chance of calling agents equal that differ by `margin`."
    )
    margin: Number = Field(
        0.02, gt=0, lt=1, description="The least difference in win rates that matters."
    )


class TournamentOptions(_Settings):
    """How a field of agents is put to the test."""

    games: Whole | None = Field(
        None,
        ge=1,
        le=MAX_GAMES,
        description=f"Games of each line-up, rounded up to whole rotations: {DEFAULT_GAMES:,} "
        f"unless given, and at most {DEFAULT_SEQUENTIAL_GAMES:,} in a sequential test.",
    )
    format: Annotated[
        Literal["auto", "round_robin", "challenger"], BeforeValidator(_lower_case)
    ] = Field(
        "auto",
        description="`challenger` seats the first agent among copies of each other one. "
        "`auto` does so for two agents, and plays a round robin among more.",
    )
    duplicate: bool = Field(True, description="Replay each deal in every order of the seats.")
    sequential: Sequential | None = Field(
        None, description="Stop as soon as the result is clear.", json_schema_extra=_or_a_switch
    )
    time_limit: Number | None = Field(
        None, gt=0, le=86_400, description="The seconds that a plug-in may take over a move."
    )
    forfeit: bool = Field(False, description="A plug-in's fault loses it the game; play goes on.")
    retries: Whole = Field(
        0, ge=0, le=MAX_RETRIES, description="How often a plug-in is asked again after a fault."
    )
    fallback: Any = Field(None, description="The agent that then moves for it.")
    skip_forced: bool = Field(False, description="Do not ask plug-ins for forced moves.")
    adjust_luck: bool = Field(False, description="Also estimate the results without their luck.")
    records: Whole = Field(
        0, ge=0, le=MAX_RECORDS, description="How many of the first games to save as records."
    )
    anchor: str | None = Field(None, description="The entrant whose rating is zero.")

    @pydantic.field_validator("sequential", mode="before")
    @classmethod
    def _switch(cls, value: Any) -> Any:
        return ({} if value else None) if isinstance(value, bool) else value

    @property
    def games_wanted(self) -> int:
        return self.games or (DEFAULT_SEQUENTIAL_GAMES if self.sequential else DEFAULT_GAMES)


class TournamentSettings(TournamentOptions):
    """A tournament in full."""

    agents: list[Any] = Field(
        description="Each is a name, or a mapping of `agent`, an optional `label` and settings."
    )
    game: Annotated[Literal["cards", "dice"], BeforeValidator(_lower_case)] = "cards"
    players: Whole = Field(2, description="Seats at a table.")
    rules: Any = Field(None, description="A preset's name, or a mapping of house rules.")
    seed: Whole = Field(0, ge=0)

    @pydantic.model_validator(mode="after")
    def _check_field(self) -> "TournamentSettings":
        if not 2 <= len(self.agents) <= MAX_ENTRANTS:
            raise ValueError(
                f"a tournament needs 2 to {MAX_ENTRANTS} agents, not {len(self.agents)}; "
                "the same one may enter twice"
            )
        for option in LATER_OPTIONS if self.game == "dice" else ():
            if getattr(self, option):
                raise ValueError(f"{option} is for the card game, since dice has no decisions")
        if self.sequential and self.adjust_luck:
            raise ValueError(
                "adjust_luck needs a number of games that is fixed in advance; leave out sequential"
            )
        if self.sequential and len(self.agents) != 2:
            raise ValueError(f"a sequential test compares two agents, not {len(self.agents)}")
        return self


def checked_settings(**fields: Any) -> TournamentSettings:
    """The settings, or a `ValueError` of one line about the first that is wrong."""
    try:
        return TournamentSettings(**fields)
    except pydantic.ValidationError as errors:
        error = errors.errors()[0]
        key = ".".join(map(str, error["loc"]))
        if error["type"] == "extra_forbidden":
            known = (Sequential if "." in key else TournamentSettings).model_fields
            message = f"unknown setting {key!r}; {suggestion(error['loc'][-1], known)}"
        elif error["type"] == "value_error":
            message = f"{key} {error['ctx']['error']}".strip()
        else:
            message = f"{key} {error['msg'].removeprefix('Input ')}, not {error['input']!r}"
        raise ValueError(message) from None
