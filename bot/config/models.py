"""Settings of models, checked against the models themselves."""

from dataclasses import fields
from typing import Any, get_type_hints

from pydantic import ConfigDict, TypeAdapter, ValidationError

from bot.config.section import check_keys
from strategies.registry import create, model_class


def checked(models: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    return {name: _settings(name, given) for name, given in models.items()}


def _settings(name: str, given: dict[str, Any]) -> dict[str, Any]:
    if not given:
        return {}
    kind = model_class(name)
    hints, settings = get_type_hints(kind), {}
    rules = ConfigDict(allow_inf_nan=False, arbitrary_types_allowed=True)
    try:
        check_keys(given, [field.name for field in fields(kind) if field.init])
        for key, value in given.items():
            settings[key] = _typed(key, value, TypeAdapter(list[hints[key]], config=rules))  # type: ignore[valid-type]
        create(name, settings)
    except ValueError as error:
        raise ValueError(f"in [models.{name}], {error}") from None
    return settings


def _typed(key: str, value: Any, adapter: TypeAdapter[list[Any]]) -> Any:
    try:
        (typed,) = adapter.validate_python([value])
    except ValidationError as error:
        raise ValueError(f"{key} {error.errors()[0]['msg'].removeprefix('Input ')}") from None
    if isinstance(value, bool) and not isinstance(typed, bool):
        raise ValueError(f"{key} should be a number, not true or false")
    return typed
