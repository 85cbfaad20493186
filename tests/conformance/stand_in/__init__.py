"""The services that dataspace.py puts together."""
