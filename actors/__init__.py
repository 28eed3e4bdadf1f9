"""The actors and their supervisor. All of it runs on one gevent hub, so nothing here takes a lock."""

import logging

# Without a handler, Python would print our warnings to the host's stderr.
logging.getLogger("tabwarden").addHandler(logging.NullHandler())
