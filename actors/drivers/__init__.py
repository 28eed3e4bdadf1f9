"""Browser drivers. `base` is all that actors and actions know of a browser."""
