"""What an operator chooses for a service, and its limits."""

from dataclasses import dataclass, field
from ipaddress import ip_address

from hotter_rerank.errors import InputError
from hotter_rerank.integration.options import Options

PREFIX = "/_hotter"
MAX_NESTING = 100


@dataclass(frozen=True)
class Settings:
    """See docs/integration.md."""

    host: str = "127.0.0.1"
    api_key: str | None = field(default=None, repr=False)
    allowed_hosts: tuple[str, ...] = ()  # other names under which browsers and gateways may reach us
    max_body_bytes: int = 32 * 2**20  # after decompression
    max_requests: int = 64  # at the same time, on our own routes; also the most that the proxy reranks
    max_proxied: int = 512
    options: Options = field(default_factory=Options)

    def __post_init__(self) -> None:
        if not self.api_key and not is_loopback(self.host):
            raise InputError(
                f"Other machines can reach {self.host}. Set HOTTER_API_KEY to protect our own routes."
            )


def is_loopback(host: str) -> bool:
    """Whether only this machine can be meant."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
