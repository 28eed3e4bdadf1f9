"""The entry point of `python -m tabwarden.runtime`, which is the `tabwarden` command."""

import sys

from .cli import main

sys.exit(main())
