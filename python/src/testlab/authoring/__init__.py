"""Loaded TCKs and their tests."""
