from django.utils.translation import gettext

from engine.errors import EngineError


class RefusedError(Exception):
    """A request that can't be met. The message names the cause, and is shown to whoever asked."""

    status = 400
    code = "invalid"


class ConflictError(RefusedError):
    status = 409
    code = "conflict"


class TooLargeError(RefusedError):
    status = 413
    code = "too_large"


class UnavailableError(RefusedError):
    status = 503
    code = "unavailable"
    headers = {"Retry-After": "2"}


class StorageAwayError(UnavailableError):
    def __init__(self) -> None:
        super().__init__(
            "The storage that holds the models can't be reached. Try again in a moment. "
            "If this lasts, the site's operator should check STORAGE_URL and RFCR_HOME."
        )


class ThrottledError(RefusedError):
    status = 429
    code = "throttled"

    def __init__(self, wait: int) -> None:
        super().__init__(gettext("That was too many requests. Try again in %d seconds.") % wait)
        self.headers = {"Retry-After": str(wait)}


REFUSALS = (RefusedError, EngineError)
DELETED_MEANWHILE = "The catalogue, or the part of it that was being worked on, was deleted meanwhile."


def is_from_bucket(error: BaseException) -> bool:
    """Whether the S3 driver raised it. The driver may not be installed, so its classes can't be named."""
    return type(error).__module__.partition(".")[0] in ("botocore", "boto3", "s3transfer")
