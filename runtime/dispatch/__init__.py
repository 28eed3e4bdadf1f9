"""The dispatcher, through which every request reaches the actors, and the thread that they run on."""
