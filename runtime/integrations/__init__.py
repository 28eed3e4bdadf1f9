"""The actions as tools for a model: `session.tools()`, and the policy that it shares with `tabwarden mcp`."""
