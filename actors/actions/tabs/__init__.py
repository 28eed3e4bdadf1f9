"""The actions that open, choose, navigate and close tabs."""
