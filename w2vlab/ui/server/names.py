"""The names that a server answers to.

Any site can point its own name at this machine, and its scripts would then count as ours.
"""

import ipaddress
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple
from urllib.parse import urlsplit

from w2vlab.errors import InputError


class Site(NamedTuple):
    """A host's name in the form that browsers send, and its port unless that is a default one."""

    name: str
    port: int | None

    @classmethod
    def of(cls, text: str) -> "Site":
        """Read a name, an IP address or a URL, with or without a port. Else raise ValueError."""
        if _ip_address(text):
            return cls(text.lower(), None)
        url = urlsplit(text if "://" in text else f"//{text}")
        name = (url.hostname or "").removesuffix(".").encode("idna").decode()
        if url.username is not None or not re.fullmatch(r"[\w.*:-]+", name):
            raise ValueError(text)
        return cls(name, None if url.port in (80, 443) else url.port)


class Names:
    """`listed` are the owner's, such as a proxy's, and may hold `*`. `own` are the machine's."""

    def __init__(self, listed: Iterable[str] = (), own: Iterable[str] = ()) -> None:
        self._listed = [_listed_site(text) for text in listed]
        self._patterns = {"localhost", *map(str.lower, own), *(site.name for site in self._listed)}

    def admit_host(self, host: str) -> bool:
        """Any port will do, as it may be forwarded. So will any IP address: no site can take it."""
        try:
            name = Site.of(host).name
        except ValueError:
            return False
        return bool(_ip_address(name)) or any(fnmatchcase(name, own) for own in self._patterns)

    def admit_origin(self, origin: str, host: str) -> bool:
        """Whether a page is from `host` itself or from a listed site, whose proxy may hide it."""
        try:
            site = Site.of(origin)
            return site == Site.of(host) or any(
                fnmatchcase(site.name, name) and port in (None, site.port)
                for name, port in self._listed
            )
        except ValueError:
            return False


def is_loopback(address: str) -> bool:
    """Whether an address or host name can only mean this machine."""
    if (parsed := _ip_address(address)) is None:
        return address.lower() == "localhost"
    return (getattr(parsed, "ipv4_mapped", None) or parsed).is_loopback


def _ip_address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(text)
    except ValueError:
        return None


def _listed_site(text: str) -> Site:
    try:
        return Site.of(text)
    except ValueError:
        raise InputError(
            f"{text!r} is not a host. Give --hosts one name or URL at a time, such as lab.example, "
            "lab.example:8080 or https://proxy.example."
        ) from None
