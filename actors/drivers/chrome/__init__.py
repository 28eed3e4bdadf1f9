"""Chrome over CDP: one link, with a control session for each held tab, and Playwright behind a relay."""
