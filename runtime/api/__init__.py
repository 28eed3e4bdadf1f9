"""The Python API: runtimes, clients and sessions."""
