"""The three ways to reach a Chrome: start one, dial an endpoint, or wait for the extension."""
