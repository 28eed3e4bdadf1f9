"""Sockets that never hold up the hub."""
