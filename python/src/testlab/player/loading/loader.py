"""Loads a TCK without running it."""

from testlab import _protocol
from testlab._binary import StrPath, environment_without_settings
from testlab._kit import Kit, existing, is_package
from testlab.authoring.test import Tck
from testlab.config.loader import ConfigLoader
from testlab.config.settings import TestlabConfig, checked, settings_request
from testlab.models.primitives.exceptions import PackageError


class Loader:
    def __init__(self, config: TestlabConfig | None = None) -> None:
        """`config` has the limits, the plugins and the default keys. Without it, they come from `ConfigLoader`."""
        self._config = None if config is None else checked(config)

    def load(
        self,
        path: StrPath,
        player_private_key: bytes | None = None,
        compiler_public_key: bytes | None = None,
        player_kem_private_key: bytes | None = None,
        *,
        require_hybrid: bool = False,
    ) -> Tck:
        """Verifies and compiles a package, a manifest, or the folder of an `index.yaml`. None of its code runs.

        The keys are the contents of `encryption.pem`, the author's `signing.pub` and `encryption_pq.pem`.
        A package is kept in memory, so its file may go. Sources are read again by each run.
        """
        keys = {"encryption.pem": player_private_key, "encryption_pq.pem": player_kem_private_key}
        if not all(isinstance(key, bytes | None) for key in (*keys.values(), compiler_public_key)):
            raise TypeError("A key must be the bytes of its PEM file, as Path.read_bytes() gives them")
        file = existing(path)
        try:
            package = file.read_bytes() if is_package(file) else None
        except OSError as error:
            raise PackageError(f"Cannot read {file}: {error.strerror}") from error
        kit = Kit(file, package, {name: pem for name, pem in keys.items() if pem}, compiler_public_key)

        config = self._config or ConfigLoader.load()
        settings = settings_request(config, **({"require_pq_encryption": True} if require_hybrid else {}))
        with kit.on_disk(config.keys_dir) as paths:
            loaded = _protocol.ask({"command": "describe", **settings, **paths}, environment_without_settings(), file)
        return Tck(kit, config, loaded)
