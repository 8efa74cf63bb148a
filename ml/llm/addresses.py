"""Where an endpoint may be: this machine, a private network or the internet.

Link-local addresses are refused, since that is where cloud hosts hand out their credentials.
"""

import socket
from ipaddress import IPv6Address, ip_address
from urllib.parse import urlsplit

from ml.llm.backend import Unavailable
from portal.notices import InputError


def clean_address(address: str) -> str:
    """The base address, as people paste it or with the path of the call left on."""
    address = address.strip().rstrip("/").removesuffix("/chat/completions")
    try:
        parts = urlsplit(address)
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or not address.isprintable() or " " in address:
        raise InputError("Give the endpoint's address in full, such as http://127.0.0.1:8001/v1.")
    if "@" in parts.netloc or "?" in address or "#" in address:
        raise InputError("The address must hold no password or query. The key has a field of its own.")
    _check(parts.hostname or "")
    return address


def resolve(host: str) -> list[str]:
    """The host's IP addresses, all allowed. Connect to these: the name may mean another the next time."""
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    numbers = list(dict.fromkeys(str(place[0]) for *_, place in found))
    for number in numbers:
        _check(number)
    return numbers


def _check(host: str) -> None:
    try:
        number = ip_address(host)
    except ValueError:
        return  # a name, which is checked each time that it is resolved
    if isinstance(number, IPv6Address):
        number = number.ipv4_mapped or number
    if number.is_link_local or number.is_unspecified or number.is_multicast:
        raise Unavailable(
            "An endpoint cannot be at a link-local, multicast or unspecified address. For this machine, use 127.0.0.1."
        )
