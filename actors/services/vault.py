"""A runtime's named secrets: where their values come from, and which values have been typed."""

from __future__ import annotations

import contextlib
import queue
import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

from ...protocol.budget import Budget, Interrupted
from ...protocol.faults import Busy, Fault, InvalidArgs, StateMismatch
from ...protocol.masking import UsedSecrets
from ...protocol.named_secrets import Secret, code_at
from ...protocol.passwords import SecretText
from ...protocol.wire import suggest
from ..core.future import in_thread, sleep

# The secrets themselves, or a function that reads them from the disk.
SecretSource = Mapping[str, Secret] | Callable[[], Mapping[str, Secret]]

_CALLS_AT_ONCE = 32
_LISTING_MS = 500
_POLL_MS = 5


class Vault:
    """The secrets of one runtime. A store is read at each use, so a change to it needs no restart."""

    def __init__(self, source: SecretSource) -> None:
        self._source = source
        self.used = UsedSecrets()
        self._calls: list[tuple[str, threading.Thread]] = []

    def all(self, budget: Budget) -> Mapping[str, Secret]:
        return in_thread(self._source, budget) if callable(self._source) else self._source

    def find(self, name: str, budget: Budget) -> Secret:
        secrets = self.all(budget)
        if name not in secrets:
            hint = suggest(name[:80], sorted(secrets)) if secrets else ""
            message = f"No secret has the name {name[:80]!r}{hint}. The user adds one with `tabwarden secret set`."
            raise InvalidArgs(message, field="args.secret", secret=name[:80])
        return secrets[name]

    def status(self, budget: Budget) -> dict[str, Any]:
        """Return the part of `status` that lists the secrets. A store that cannot be read fails nothing else."""
        problem = "The store of secrets was not read in time."
        with contextlib.suppress(Interrupted):
            try:
                secrets = self.all(budget.within(min(_LISTING_MS, budget.remaining_ms() / 2)))
                return {"secrets": [each.listed(name) for name, each in sorted(secrets.items())]}
            except Fault as fault:
                problem = fault.message
        return {"secrets": [], "secretsProblem": problem}

    def text_to_type(self, name: str, secret: Secret, budget: Budget, *, split: bool) -> str:
        """Return the value, or a one-time code that has some time left. From now on it is masked."""
        text = self._call(name, secret, secret.value, budget) if callable(secret.value) else secret.value
        if secret.totp:
            text, wait_s = code_at(text, time.time())
            sleep(wait_s * 1000, budget)
        self.note_typed(name, secret, text, budget, split=split)
        return text

    def note_typed(self, name: str, secret: Secret, text: str, budget: Budget, *, split: bool = False) -> None:
        # The patterns of a long value take a while to compile.
        self.used.add(name, in_thread(lambda: SecretText(text, secret.origins, split=split or secret.totp), budget))

    def _call(self, name: str, secret: Secret, function: Callable[[], str], budget: Budget) -> str:
        """Call the host's function in a thread of its own. One that hangs must not use up the pool for the disk."""
        self._calls = [call for call in self._calls if call[1].is_alive()]
        if Counter(each for each, _ in self._calls)[name] >= _CALLS_AT_ONCE:
            message = f"{_CALLS_AT_ONCE} calls of the function of the secret {name!r} have not returned."
            raise Busy(message, limit="secret_calls")
        outcome: queue.SimpleQueue[tuple[object, str]] = queue.SimpleQueue()

        def run() -> None:
            try:
                outcome.put((function(), ""))
            except BaseException as error:
                # Only its type is kept, because its message may hold the value.
                outcome.put((None, type(error).__name__))

        thread = threading.Thread(target=run, name="tabwarden-secret", daemon=True)
        self._calls.append((name, thread))
        thread.start()
        # The thread may outlive the hub, so it must not call into it.
        while outcome.empty():
            sleep(_POLL_MS, budget)
        value, error = outcome.get()
        try:
            if not error:
                return secret.check(value)
            problem = f"raised {error}."
        except InvalidArgs as fault:
            problem = f"returned what cannot be used. {fault.message}"
        raise StateMismatch(f"The function of the secret {name!r} {problem} Nothing was typed.")
