"""The parts of check-server: a client, the server under test, and the checks."""
