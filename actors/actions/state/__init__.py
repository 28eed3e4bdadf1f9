"""The actions on what surrounds a page: requests, console, cookies, storage and device."""
