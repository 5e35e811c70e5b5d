"""The `iort` command."""
