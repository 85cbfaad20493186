"""The connectors and registries that a run is bound to."""

from testlab.infrastructure.profiles import InfrastructureManager
from testlab.models.domain.infrastructure import (
    CapabilityBinding,
    ConnectorBinding,
    DiscoveryBinding,
    DtrBinding,
    EngineBindings,
    EngineDtrBinding,
    Infrastructure,
    SutBindings,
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
    "InfrastructureManager",
    "SutBindings",
    "SutConnectorBinding",
]
