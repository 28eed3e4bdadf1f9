"""The live view: a page in which a person watches sessions and takes them over, and the server's side of it."""
