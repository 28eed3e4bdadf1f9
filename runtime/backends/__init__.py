"""Where the API sends its requests: to this process, to a child process, or to a daemon."""
