"""The actor on gevent, and the futures and pauses that actors wait with. It knows nothing of browsers."""
