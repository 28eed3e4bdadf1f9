"""The actions that use the mouse and the keyboard."""
