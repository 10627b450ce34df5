"""Reads environment variables exactly as they were given."""

import os
from typing import Any, TypeVar, cast
from urllib.parse import SplitResult, parse_qsl

from environ import Env

T = TypeVar("T")

_TRUTHS = dict.fromkeys(("true", "yes", "on"), True) | dict.fromkeys(("false", "no", "off"), False)
_S3_SWITCHES = ("verify", "use_ssl", "use_threads", "gzip", "file_overwrite", "querystring_auth")
_S3_NUMBERS = ("max_memory_size", "querystring_expire")


def variable(name: str, default: T) -> T:
    """The value has the default's type, and an empty one counts as unset.

    `Env`'s own look-up would take a value that begins with `$` for the name of another variable.
    """
    if not (text := os.environ.get(name)):
        return default
    try:
        return cast(T, Env.parse_value(text, type(default)))
    except ValueError:
        raise SystemExit(f"{name} must be a number such as {default}, not {text!r}.") from None


def bucket_options(url: SplitResult) -> dict[str, Any]:
    """The options of django-storages for an s3:// address, whose query can only give them as text."""
    from botocore.config import Config  # comes with the extra `distributed`

    options: dict[str, Any] = {"bucket_name": url.netloc, "location": url.path.strip("/")}
    for name, text in parse_qsl(url.query):
        if name in _S3_SWITCHES:
            # `verify` may also be the path of a certificate bundle.
            options[name] = bool(int(text)) if text.isdecimal() else _TRUTHS.get(text.lower(), text)
        else:
            options[name] = int(text) if name in _S3_NUMBERS else text
    # By default, boto would keep a visitor waiting for minutes while the storage is away.
    options["client_config"] = Config(
        connect_timeout=3,
        read_timeout=20,
        retries={"mode": "standard", "total_max_attempts": 2},
        s3={"addressing_style": options.get("addressing_style")},
        signature_version=options.get("signature_version"),
    )
    return options
