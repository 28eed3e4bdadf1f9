"""What is done with a recording once it is made: a replay, a script and a video."""
