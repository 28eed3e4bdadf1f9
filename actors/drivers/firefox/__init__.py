"""Stock Firefox over WebDriver BiDi. It shares the page scripts, and has no way to stop a running script."""
