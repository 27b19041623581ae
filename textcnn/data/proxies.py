"""What to say about proxies when a download fails."""

import os

from textcnn.messages import Message

_VARIABLES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY")


def proxy_advice() -> Message:
    """Names the variables that are set, but not their values, which may hold a password."""
    names = [name for name, value in os.environ.items() if value and name.upper() in _VARIABLES]
    if not names:
        return Message("If you need a proxy, set HTTPS_PROXY.")
    return Message(
        "Check the proxy in {variables}: it must be running, and its address must begin with "
        "http:// or socks5://.",
        variables=", ".join(sorted(names)),
    )
