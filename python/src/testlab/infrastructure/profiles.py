"""Named sets of bindings."""

from typing import Self

from testlab.config.settings import TestlabConfig
from testlab.models.domain.infrastructure import Infrastructure
from testlab.models.primitives.binding_errors import InfrastructureError


class InfrastructureManager:
    """Keeps sets of bindings by name. A run takes the active one, in place of the settings' `infrastructure`."""

    def __init__(self, infrastructure: Infrastructure | None = None, *, name: str = "default") -> None:
        self._by_name = {name: infrastructure or Infrastructure()}
        self._active_name = name

    @classmethod
    def from_config(cls, config: TestlabConfig, *, name: str = "default") -> Self:
        return cls(Infrastructure.model_validate(config.infrastructure), name=name)

    @property
    def names(self) -> list[str]:
        return sorted(self._by_name)

    @property
    def active_name(self) -> str:
        return self._active_name

    @property
    def active(self) -> Infrastructure:
        return self.get(self._active_name)

    def get(self, name: str) -> Infrastructure:
        try:
            return self._by_name[name]
        except KeyError:
            raise InfrastructureError(f"No bindings are called {name!r}. Choose from {self.names}.") from None

    def register(self, name: str, infrastructure: Infrastructure, *, activate: bool = False) -> None:
        self._by_name[name] = infrastructure
        if activate:
            self.activate(name)

    def activate(self, name: str) -> None:
        self.get(name)
        self._active_name = name

    def overlay(self, infrastructure: Infrastructure) -> None:
        """Changes the active bindings in those fields that `infrastructure` was given."""
        sides = self.active.model_dump()
        for side, bindings in infrastructure.model_dump(exclude_unset=True).items():
            for capability, fields in bindings.items():
                sides[side][capability] |= fields
        self.register(self._active_name, Infrastructure.model_validate(sides))
