"""What all sections of the config share."""

from difflib import get_close_matches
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


def _beside_the_config(path: Path, info: ValidationInfo) -> Path:
    folder: Path = info.context or Path()
    return folder / path.expanduser()


# A path means the same whichever folder a service is started in.
Place = Annotated[Path, AfterValidator(_beside_the_config)]


def check_keys(given: Any, known: list[str]) -> None:
    for key in given:
        if key not in known:
            near = get_close_matches(str(key).lower(), known, n=1)
            cure = f"Did you mean {near[0]!r}?" if near else f"There are: {', '.join(known)}."
            raise ValueError(f"there is no setting {key!r}. {cure}")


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
