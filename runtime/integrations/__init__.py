"""The actions as tools for a model: MCP and `session.tools()`, under one policy."""
