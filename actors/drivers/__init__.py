"""The drivers, which speak to browsers. `interface` is all that actors and actions know of one."""
