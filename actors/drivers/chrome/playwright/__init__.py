"""Everything that uses Playwright. No other package imports the library.

The rest of the driver uses `tab.PlaywrightTab` (keys, files, PDF and the evaluate fallback) and `link.PlaywrightLink`.
`endpoint` serves a caller's own Playwright, and `clock_library` reads a script from the installed package.
Only `library` imports Playwright at run time, and it is itself imported when a command first needs it.
"""
