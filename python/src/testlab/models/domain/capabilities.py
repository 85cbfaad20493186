"""The address and credentials of one connector or registry."""

from typing import ClassVar

from pydantic import BaseModel, ConfigDict, Field


class FrozenModel(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True, hide_input_in_errors=True)


class CapabilityBinding(FrozenModel):
    identity_field: ClassVar[str]

    version: str = ""
    standard: str = ""
    standard_version: str = ""

    def is_bound(self) -> bool:
        return bool(getattr(self, self.identity_field))


class ConnectorBinding(CapabilityBinding):
    identity_field = "management_url"

    management_url: str = ""
    api_key: str = Field(default="", repr=False)
    api_key_header: str = "x-api-key"
    participant_id: str = ""
    dsp_url: str = ""
    name: str = ""


class SutConnectorBinding(ConnectorBinding):
    identity_field = "dsp_url"


class DtrBinding(CapabilityBinding):
    identity_field = "base_url"

    base_url: str = ""


class EngineDtrBinding(DtrBinding):
    submodel_base_url: str = ""


class DiscoveryBinding(FrozenModel):
    finder_url: str = ""
    auth_url: str = ""
    realm: str = ""
    client_id: str = ""
    client_secret: str = Field(default="", repr=False)
