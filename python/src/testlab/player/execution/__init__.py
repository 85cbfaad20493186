"""Playing a TCK."""
