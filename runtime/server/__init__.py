"""The daemon: HTTP and WebSocket adapters on the dispatcher."""
