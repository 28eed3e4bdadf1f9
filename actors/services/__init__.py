"""What all the actors of a runtime share: metrics, events, files and request filters."""
