"""The bindings of both sides: the tester's, and the system under test."""

from testlab.models.domain.capabilities import (
    CapabilityBinding,
    ConnectorBinding,
    DiscoveryBinding,
    DtrBinding,
    EngineDtrBinding,
    FrozenModel,
    SutConnectorBinding,
)

__all__ = [
    "CapabilityBinding",
    "ConnectorBinding",
    "DiscoveryBinding",
    "DtrBinding",
    "EngineBindings",
    "EngineDtrBinding",
    "Infrastructure",
    "SutBindings",
    "SutConnectorBinding",
]


class EngineBindings(FrozenModel):
    connector: ConnectorBinding = ConnectorBinding()
    dtr: EngineDtrBinding = EngineDtrBinding()
    discovery: DiscoveryBinding = DiscoveryBinding()


class SutBindings(FrozenModel):
    connector: SutConnectorBinding = SutConnectorBinding()
    dtr: DtrBinding = DtrBinding()


class Infrastructure(FrozenModel):
    engine: EngineBindings = EngineBindings()
    sut: SutBindings = SutBindings()

    def binding(self, side: str, capability: str) -> CapabilityBinding | None:
        found = getattr(getattr(self, side, None), capability, None)
        return found if isinstance(found, CapabilityBinding) else None

    def bound(self, side: str, capability: str) -> bool:
        found = self.binding(side, capability)
        return bool(found and found.is_bound())
