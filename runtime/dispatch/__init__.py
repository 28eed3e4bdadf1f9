"""The one door to the actors, and the thread that they run on."""
