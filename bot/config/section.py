"""What all sections of the config share."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    ValidationInfo,
    field_validator,
    model_validator,
)

from strategies.vocabulary.errors import one_of


def _beside_the_config(path: Path, info: ValidationInfo) -> Path:
    folder: Path = info.context or Path()
    return folder / path.expanduser()


# A path means the same whichever folder a service is started in.
Place = Annotated[Path, AfterValidator(_beside_the_config)]


def check_keys(given: Any, known: list[str]) -> None:
    for key in given:
        one_of(known, key, "setting")


class Section(BaseModel):
    # A rejected value may be a secret, so errors never repeat one.
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _no_stray_keys(cls, given: Any) -> Any:
        if isinstance(given, dict):
            check_keys(given, [field.alias or name for name, field in cls.model_fields.items()])
        return given

    @field_validator("*", mode="before")
    @classmethod
    def _true_is_no_number(cls, given: Any, info: ValidationInfo) -> Any:
        kind = cls.model_fields[info.field_name or ""].annotation
        if isinstance(given, bool) and kind in (int, float):
            raise ValueError("should be a number, not true or false")
        return given
