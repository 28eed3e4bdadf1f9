"""The SessionActor: one for each session. Its mailbox is the session's queue."""
