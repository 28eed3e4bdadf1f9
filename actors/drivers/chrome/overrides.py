"""The overrides that take more than one parameter to hold: a user agent with its client hints, and being offline."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .cdp import Params

# Each platform's name in client hints, and its mark in a user agent. The first that matches holds.
_PLATFORMS = {
    "Android": r"Android ?([\d.]*)",
    "Chrome OS": r"CrOS \S+ ([\d.]*)",
    "Windows": r"Windows NT ([\d.]*)",
    "macOS": r"Macintosh(?:.*? OS X ([\d_.]+))?",
    "Linux": r"Linux()",
}
_BRANDS = {"Edg": "Microsoft Edge", "EdgA": "Microsoft Edge", "OPR": "Opera", "HeadlessChrome": "HeadlessChrome"}


def _client_hints(user_agent: str) -> Params | None:
    """Return the hints that a browser with this user agent would give. Only Chromium's kin give any."""
    products = dict(re.findall(r"\b(\w+)/(\d[\d.]*)", user_agent, re.ASCII))
    if not (chromium := products.get("Chrome") or products.get("HeadlessChrome")):
        return None
    own = {brand: products[name] for name, brand in _BRANDS.items() if name in products}
    brands = {"Chromium": chromium, **(own or {"Google Chrome": chromium}), "Not.A/Brand": "99.0.0.0"}
    marks = ((name, re.search(mark, user_agent)) for name, mark in _PLATFORMS.items())
    platform, version = next(((name, found[1] or "") for name, found in marks if found), ("Unknown", ""))
    model = re.search(r"Android[^;)]*; ([ -(*-:<-~]+?)(?: Build/|[;)])", user_agent)
    desktop = platform != "Android"
    return {
        "brands": [{"brand": brand, "version": full.partition(".")[0]} for brand, full in brands.items()],
        "fullVersionList": [{"brand": brand, "version": full} for brand, full in brands.items()],
        # Left out, this would be the real browser's.
        "fullVersion": chromium,
        "platform": platform,
        "platformVersion": version.replace("_", "."),
        "architecture": ("arm" if re.search(r"aarch64|arm", user_agent) else "x86") * desktop,
        "bitness": "64" * desktop,
        "model": model[1] if model else "",
        "mobile": "Mobile" in user_agent,
    }


def user_agent_override(user_agent: str, locale: str) -> Params:
    """Return the parameters of `Emulation.setUserAgentOverride`. An empty user agent is the browser's own."""
    hints = _client_hints(user_agent)
    return {"userAgent": user_agent, "acceptLanguage": locale} | ({"userAgentMetadata": hints} if hints else {})


def offline_commands(offline: bool) -> Iterator[tuple[str, Params]]:
    """Yield the command that stops requests, and the one that tells the page."""
    state = {"offline": offline, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1}
    # Newer Chromes read `offline` in the rule, and older ones beside it.
    rules = {"offline": offline, "matchedNetworkConditions": [state | {"urlPattern": ""}] * offline}
    yield "Network.emulateNetworkConditionsByRule", rules
    yield "Network.overrideNetworkState", state
