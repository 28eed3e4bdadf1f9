"""Which proxy a request goes through: a session's own, or the one in the environment's variables."""

from __future__ import annotations

import contextlib
import ipaddress
import math
import urllib.request

import attrs

from ...protocol.catalogue.network import Network, Proxy, bracketed, bypass_rule
from ...protocol.catalogue.options import SessionOptions
from ...protocol.hosts import HostPattern

# Chrome's rule by which this machine's own addresses go through the proxy too.
PROXIES_LOOPBACK = "<-loopback>"
_LOOPBACK = ("localhost", "*.localhost", "127.0.0.0/8", "::1/128", "169.254.0.0/16", "fe80::/10")


@attrs.frozen
class Route:
    """The proxies for http and for https, and the hosts that go past them."""

    http: Proxy | None = None
    https: Proxy | None = None
    bypass: tuple[HostPattern | Network, ...] = ()

    @classmethod
    def from_variables(cls) -> Route:
        """Read `http_proxy`, `https_proxy`, `all_proxy` and `no_proxy` as Chrome does."""
        given = urllib.request.getproxies_environment()
        http, https = (Proxy.parse(given.get("all") or given.get(scheme)) for scheme in ("http", "https"))
        hosts = given.get("no", "").replace(",", " ").split()
        # There, a name also stands for all below it.
        hosts += [f".{host}" for host in hosts if host[0].isalpha() and ":" not in host]
        hosts += () if PROXIES_LOOPBACK in hosts else _LOOPBACK
        return cls(http, https, tuple(filter(None, map(bypass_rule, hosts))))

    def for_session(self, options: SessionOptions) -> Route:
        """Return the session's own route, or this one if it names no proxy."""
        proxy = Proxy.parse(options.proxy)
        bypass = tuple(filter(None, map(bypass_rule, options.proxy_bypass or ())))
        return Route(proxy, proxy, bypass) if proxy else attrs.evolve(self, bypass=self.bypass + bypass)

    def tunnel_proxy(self, host: str, port: int) -> Proxy | None:
        """Return the proxy for a connection that the browser would tunnel."""
        for rule in self.bypass:
            with contextlib.suppress(ValueError):
                if (
                    rule.matches("", host, port)
                    if isinstance(rule, HostPattern)
                    else ipaddress.ip_address(host) in rule
                ):
                    return None
        return self.https

    def bypass_texts(self, scheme: str | None = None) -> list[str]:
        """Write the hosts that go past the proxies as browsers read them, for one scheme or for all."""
        texts = []
        for rule in self.bypass:
            if isinstance(rule, HostPattern):
                hosts = [rule.host[1:], f"*{rule.host}"] if rule.host[0] == "." else [bracketed(rule.host)]
                texts += [f"{host}:{rule.port}" if rule.port else host for host in hosts]
            else:
                texts += _wildcards(rule) if scheme else [str(rule)]
        return [f"{scheme}://{text}" for text in texts] if scheme else texts


def _wildcards(network: Network) -> list[str]:
    """Write a range as hosts with wildcards, because Chrome ignores a range's scheme. IPv6 has no such form."""
    if isinstance(network, ipaddress.IPv6Network):
        return [f"[{network[0]}]"] if network.num_addresses == 1 else []
    fixed = math.ceil(network.prefixlen / 8)
    # A final digit keeps names such as 10.a.example.com from matching.
    ends = ["*." * (3 - fixed) + f"*{digit}" for digit in range(10)] if fixed < 4 else []
    starts = [str(each[0]).split(".")[:fixed] for each in network.subnets(new_prefix=8 * fixed)]
    return [".".join([*start, end]) for start in starts for end in ends] or [".".join(start) for start in starts]
