"""Every limit of the contract. Past one, a request is refused at once; it never waits."""

from typing import Final

SESSIONS_PER_BROWSER: Final = 128
TABS_PER_SESSION: Final = 32
COMMANDS_PER_SESSION: Final = 32
COMMANDS_PER_BROWSER: Final = 128
PRIORITY_SLOTS: Final = 16

SESSION_NAME_CHARS: Final = 96
DEFAULT_TIMEOUT_MS: Final = 30_000
MAX_TIMEOUT_MS: Final = 120_000

REQUEST_BYTES: Final = 2 * 1024 * 1024
RESULT_BYTES: Final = 32 * 1024 * 1024
BATCH_STEPS: Final = 64

# A wait gives up this long before its deadline, so that its own fault beats `outcome_unknown`.
GIVE_UP_EARLY_MS: Final = 70

# This many characters from its start name a tab as well as its whole id.
SHORT_TAB_ID = 6
