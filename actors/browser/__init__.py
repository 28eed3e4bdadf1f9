"""The BrowserActor: one for each browser. It owns the link, the limits, and who holds which tab."""
