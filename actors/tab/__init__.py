"""The TabActor: one for each tab that a session holds. It runs jobs on the page, and frees it when it is stuck."""
