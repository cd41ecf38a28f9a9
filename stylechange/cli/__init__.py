"""The `stylechange` command."""
