"""Loads and plays TCKs."""

from testlab.player.execution.monitor import ExecutionMonitor
from testlab.player.execution.player import TestlabPlayer
from testlab.player.execution.session import SessionClosedError, TckSession
from testlab.player.jobs import JobManager
from testlab.player.loading.loader import Loader

__all__ = ["ExecutionMonitor", "JobManager", "Loader", "SessionClosedError", "TckSession", "TestlabPlayer"]
