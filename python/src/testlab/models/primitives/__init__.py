"""Enums and exceptions."""
