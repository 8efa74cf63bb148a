"""A transformers vision-language model in this process, from the hub or a folder."""

from dataclasses import dataclass, field

from ml.llm.backend import Limits, Reply, Request


@dataclass(frozen=True)
class LocalModel:
    model: str
    limits: Limits = field(default_factory=Limits)

    def complete(self, request: Request) -> Reply:
        from ml.llm.decoding import generate  # imports torch, which a web process never does

        return generate(self.model, request, self.limits)
