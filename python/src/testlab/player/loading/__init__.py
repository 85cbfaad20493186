"""Reading a TCK."""
