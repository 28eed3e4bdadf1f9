"""Everything that uses Playwright. No other package imports it."""
