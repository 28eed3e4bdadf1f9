"""How a session reaches the network in Chrome: its browser context, proxy, logins, headers and certificates."""
