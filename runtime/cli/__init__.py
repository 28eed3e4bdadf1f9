"""The `tabwarden` command."""
