"""The actions that read a page, run script in it or wait for it."""
