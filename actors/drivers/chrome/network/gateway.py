"""A proxy on loopback that gives one session its own trust in certificates.

Chrome has one trust store for all sessions, and does not show us a certificate before it decides. So a session with
certificates of its own tunnels through a gateway. For each tunnel the gateway shakes hands with the server, trusting
only the session's certificates:

- If that succeeds, it relays that very connection, and shows Chrome the `GatewayKey`. A server that switches
  certificates gains nothing, because no verdict outlives its connection.
- If not, it connects again and passes the bytes on unread. Chrome then judges the server as in any other session.

A gateway runs in a thread of its own, so that traffic never holds up the hub. It needs a password, because it holds
that of the session's proxy.
"""

from __future__ import annotations

import asyncio
import base64
import contextlib
import re
import secrets
import socket
import ssl
import threading

from python_socks import ProxyConnectionError, ProxyError, ProxyType
from python_socks.async_.asyncio import Proxy as ProxyClient

from .....protocol.catalogue.network import Proxy
from .....protocol.catalogue.options import SessionOptions
from ...routes import Route
from .gateway_key import GatewayKey

# A tunnel to this host goes nowhere. It is asked for only so that Chrome logs in.
NOWHERE = "tabwarden.invalid"

_Stream = tuple[asyncio.StreamReader, asyncio.StreamWriter]

_CONNECT = re.compile(rb"CONNECT \[?([\w.:-]+?)\]?:(\d{1,5}) HTTP/1\.[01]\r\n")
_LOGIN = re.compile(rb"\r\nProxy-Authorization: Basic (\S+)\r\n", re.IGNORECASE)
_ASKS_FOR_LOGIN = b'407 Login Needed\r\nProxy-Authenticate: Basic realm="tabwarden"'
_TLS_HANDSHAKE = b"\x16"
_CHUNK = 1 << 16
_GREETING_S = 10
_CONNECT_S = 120
_CONNECTIONS = 512
_PROBLEMS = 64


def _client_context(options: SessionOptions) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if options.ignore_certificate_errors:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    else:
        context.load_verify_locations(cadata="".join(options.trusted_certificates or ()))
        # A server's own certificate, or an intermediate one, can be trusted without its root.
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    return context


async def _peek(browser: socket.socket) -> bytes:
    """Return the next byte, and leave it to be read."""
    loop, readable = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(browser, readable.set)
    try:
        await readable.wait()
    finally:
        loop.remove_reader(browser)
    return browser.recv(1, socket.MSG_PEEK)


async def _accepted(browser: socket.socket, context: ssl.SSLContext | None) -> _Stream:
    loop, reader = asyncio.get_running_loop(), asyncio.StreamReader()
    protocol = asyncio.StreamReaderProtocol(reader)
    transport, _ = await loop.connect_accepted_socket(lambda: protocol, browser, ssl=context)
    return reader, asyncio.StreamWriter(transport, protocol, reader, loop)


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    """Copy until one side ends. Closing the other also ends the copy that runs the opposite way."""
    with contextlib.suppress(OSError):
        try:
            while chunk := await reader.read(_CHUNK):
                writer.write(chunk)
                await writer.drain()
        except OSError:
            # A clean end would pass half of an answer off as a whole one.
            writer.transport.abort()
        writer.close()
        await writer.wait_closed()


class Gateway:
    """One session's gateway. Making it blocks."""

    def __init__(self, key: GatewayKey, options: SessionOptions, route: Route) -> None:
        self._route = route
        self._to_browser, self._to_server = key.server_context(), _client_context(options)
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=_CONNECTIONS)
        self._listener.setblocking(False)
        self.proxy = Proxy("http", "127.0.0.1", self._listener.getsockname()[1], "tabwarden", secrets.token_hex())
        self._login = base64.b64encode(f"{self.proxy.username}:{self.proxy.password}".encode())
        # Why the last tunnel to a host failed, which Chrome cannot tell. Only the gateway's thread writes it.
        self.problems: dict[str, str] = {}
        self._closing = asyncio.Event()
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._run, name="tabwarden-gateway", daemon=True).start()

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._closing.set)

    def _run(self) -> None:
        with self._listener, asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve())

    async def _serve(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            accepting = tasks.create_task(self._accept())
            await self._closing.wait()
            accepting.cancel()

    async def _accept(self) -> None:
        room = asyncio.Semaphore(_CONNECTIONS)
        async with asyncio.TaskGroup() as tasks:
            while await room.acquire():
                try:
                    browser, _ = await self._loop.sock_accept(self._listener)
                except OSError:
                    # Such as a lack of descriptors, which passes as other connections end.
                    await asyncio.sleep(0.1)
                    room.release()
                else:
                    tasks.create_task(self._serve_one(browser)).add_done_callback(lambda _: room.release())

    async def _serve_one(self, browser: socket.socket) -> None:
        with contextlib.suppress(OSError, ProxyError, ValueError, OverflowError), contextlib.ExitStack() as ends:
            ends.enter_context(browser)
            async with asyncio.timeout(_GREETING_S):
                target = await self._greet(browser)
            if target:
                async with asyncio.timeout(_CONNECT_S):
                    near, far = await self._join(browser, *target, ends)
                await asyncio.gather(_copy(near[0], far[1]), _copy(far[0], near[1]))

    async def _refuse(self, browser: socket.socket, status: bytes = b"502 Bad Gateway") -> None:
        await self._loop.sock_sendall(
            browser, b"HTTP/1.1 %b\r\nConnection: close\r\nContent-Length: 0\r\n\r\n" % status
        )

    async def _greet(self, browser: socket.socket) -> tuple[str, int] | None:
        """Read the request for a tunnel. Returns its host and port, unless it has been refused."""
        head = b""
        while not head.endswith(b"\r\n\r\n"):
            if len(head) > _CHUNK or not (more := await self._loop.sock_recv(browser, _CHUNK)):
                return None
            head += more
        target, login = _CONNECT.match(head), _LOGIN.search(head)
        if not (login and secrets.compare_digest(login[1], self._login)):
            await self._refuse(browser, _ASKS_FOR_LOGIN)
        elif not target or target[1].decode() == NOWHERE:
            await self._refuse(browser)
        else:
            return target[1].decode(), int(target[2])
        return None

    def _note(self, host: str, problem: str) -> None:
        self.problems[host] = problem
        if len(self.problems) > _PROBLEMS:
            del self.problems[next(iter(self.problems))]

    async def _connect(self, host: str, port: int, ends: contextlib.ExitStack) -> _Stream:
        if proxy := self._route.tunnel_proxy(host, port):
            kind = ProxyType[proxy.scheme.upper()]
            client = ProxyClient(kind, proxy.host, proxy.port, proxy.username, proxy.password, rdns=True)
            stream = await asyncio.open_connection(sock=await client.connect(host, port))
        else:
            # Browsers take every name below `localhost` for this machine, which not all systems do.
            name = "localhost" if host.endswith(".localhost") else host
            stream = await asyncio.open_connection(name, port, happy_eyeballs_delay=0.25)
        ends.callback(stream[1].transport.abort)
        return stream

    async def _join(
        self, browser: socket.socket, host: str, port: int, ends: contextlib.ExitStack
    ) -> tuple[_Stream, _Stream]:
        """Return the two ends of a tunnel: the browser's, and the server's."""
        self.problems.pop(host, None)
        try:
            far = await self._connect(host, port, ends)
        except (OSError, ProxyError, ValueError) as error:
            self._note(host, _why_unreachable(error))
            await self._refuse(browser)
            raise
        await self._loop.sock_sendall(browser, b"HTTP/1.1 200 OK\r\n\r\n")
        vouches = await _peek(browser) == _TLS_HANDSHAKE
        if vouches:
            try:
                await far[1].start_tls(self._to_server, server_hostname=host.rstrip("."))
            except OSError as error:
                if isinstance(error, ssl.SSLCertVerificationError):
                    self._note(host, f"`trustedCertificates` does not cover it: {error.verify_message.rstrip('.')}.")
                far, vouches = await self._connect(host, port, ends), False
        near = await _accepted(browser, self._to_browser if vouches else None)
        ends.callback(near[1].transport.abort)
        return near, far


def _why_unreachable(error: Exception) -> str:
    if isinstance(error, ProxyConnectionError):
        return "The proxy cannot be reached. Check `proxy`."
    if not isinstance(error, ProxyError):
        return f"The server cannot be reached: {error}."
    if error.error_code in (401, 407):
        return "The proxy refused the login. Check the user and password in `proxy`."
    return f"The proxy gave no tunnel to the server, with the code {error.error_code}."
