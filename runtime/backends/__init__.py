"""The backends, which carry the API's requests to this process, to a child process, or to a daemon."""
