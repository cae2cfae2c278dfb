"""What can be set on a language model. docs/language-models.md explains each."""

from dataclasses import dataclass, fields
from hashlib import sha256
from typing import Any, Literal, Self

from reg_core.chat.servers import check_url
from reg_core.errors import InputError
from reg_core.systems.llm.prompts import DEFAULT_PROMPTS, check_prompt

RANGES = {
    "examples": (0, 50),
    "window": (1, 10_000),
    "samples": (1, 100),
    "max_tokens": (1, 100_000),
    "parallel": (1, 64),
    "seed": (0, 2**32 - 1),
}


@dataclass(frozen=True, kw_only=True)
class Settings:
    url: str
    model: str
    task: Literal["choose", "write"] = "choose"
    prompt: str
    examples: int = 4
    window: int = 300  # words on each side of the gap
    samples: int = 1
    temperature: float
    max_tokens: int = 32
    parallel: int = 4
    seed: int = 1

    @classmethod
    def of(cls, given: dict[str, Any]) -> Self:
        """The default prompt follows the task, and the default temperature the number of samples."""
        names = [field.name for field in fields(cls)]
        if unknown := sorted(given.keys() - names):
            hint = "the key is read from OPENAI_API_KEY" if "key" in unknown[0] else f"use {', '.join(names)}"
            raise InputError(f"llm has no setting {unknown[0]!r}; {hint}")
        if not {"url", "model"} <= given.keys():
            raise InputError("llm needs a server and a model: --set url=http://localhost:8080/v1 --set model=NAME")
        task = given.get("task", "choose")
        if task not in ("choose", "write"):
            raise InputError("the task must be choose or write")
        check_url(given["url"])
        defaults = {"prompt": DEFAULT_PROMPTS[task], "temperature": 0 if given.get("samples", 1) == 1 else 1}
        return cls(**defaults | given | {"url": given["url"].rstrip("/"), "model": str(given["model"]).strip()})

    def __post_init__(self) -> None:
        for name, (least, most) in RANGES.items():
            if type(value := getattr(self, name)) is not int or not least <= value <= most:
                raise InputError(f"{name} must be a whole number from {least} to {most:,}")
        if type(self.temperature) not in (int, float) or not 0 <= self.temperature <= 2:
            raise InputError("the temperature must be a number from 0 to 2")
        if self.samples > 1 and not self.temperature:
            raise InputError("at temperature 0 every sample is the same; raise it, or take one sample")
        if not self.model:
            raise InputError("the model's name is empty")
        check_prompt(self.prompt, self.task)

    def signature(self, shown_examples: object, example_count: int) -> str:
        """All that can change an answer. The prompt and its examples are known by a digest."""
        digest = sha256(f"{self.prompt}{shown_examples}".encode()).hexdigest()[:8]
        named = {"model": self.model, "task": self.task, "prompt": digest, "examples": example_count}
        named |= {name: getattr(self, name) for name in ("window", "samples", "temperature", "max_tokens", "seed")}
        return ",".join(f"{name}={value}" for name, value in named.items())
