"""Who can open a link."""

from ipaddress import ip_address
from urllib.parse import urlsplit

_REMEDY = "For a pilot, start regweb with ./run --share. For a real study, put it on a server."


def link_caution(link: str) -> str:
    """What to know before sending it to someone, or "" if anyone can open it for good."""
    return " ".join(link_limit(link) or ())


def link_limit(link: str) -> tuple[str, str] | None:
    """What limits its use, and then the remedy or the reason."""
    host = urlsplit(link).hostname
    if not host:
        return None
    try:
        address = ip_address(host)
        is_own, is_near = address.is_loopback or address.is_unspecified, not address.is_global
    except ValueError:
        is_own, is_near = f".{host}".endswith(".localhost"), "." not in host or host.endswith(".local")
    if is_own:
        return "Nobody else can open this link: it works on this computer only.", _REMEDY
    if is_near:
        return "Only people on your own network can open this link.", _REMEDY
    if host.endswith(".trycloudflare.com"):
        return "This link suits a pilot.", "It works while regweb runs on your computer, and changes at each start."
    return None
