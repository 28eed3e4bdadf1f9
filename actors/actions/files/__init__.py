"""The actions that make or take files."""
