"""A throwaway Redis."""

import socket

from .process import HOST, ServerProcess, link_or_copy


class RedisServer(ServerProcess):
    """With `append_only`, every acknowledged write survives `kill`; without it nothing is saved."""

    def __init__(self, *, append_only=False):
        super().__init__("redis")
        self.append_only = append_only

    @property
    def url(self):
        return f"redis://{HOST}:{self.port}/0"

    def _lay_out(self):
        # The program finds its shared libraries in ../lib.
        for file in [self.prefix / "bin/redis-server", *self.prefix.glob("lib/lib*.*")]:
            target = self.folder / file.relative_to(self.prefix)
            target.parent.mkdir(exist_ok=True)
            link_or_copy(file, target)

    def _command(self):
        return [
            self.folder / "bin/redis-server",
            *("--bind", HOST, "--port", str(self.port), "--save", ""),
            *("--appendonly", "yes" if self.append_only else "no", "--appendfsync", "always"),
        ]

    def _is_ready(self):
        with socket.create_connection((HOST, self.port), timeout=5) as connection:
            connection.sendall(b"PING\r\n")
            return connection.recv(16).startswith(b"+PONG")
