"""The address that commands put in front of the links they print."""

from django.conf import settings

_DEFAULT = "http://127.0.0.1:8000"
_WILDCARDS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def remember_address(host: str, port: int) -> None:
    host = _WILDCARDS.get(host, host)
    (settings.HOME / "address").write_text(f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}")


def site_address() -> str:
    """REGWEB_URL, or else where `regweb serve` last listened."""
    remembered = settings.HOME / "address"
    return settings.PUBLIC_URL or (remembered.read_text() if remembered.exists() else _DEFAULT)
