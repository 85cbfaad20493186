"""What a TCK declares."""
