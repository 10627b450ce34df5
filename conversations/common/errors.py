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


class ThrottledError(RefusedError):
    status = 429
    code = "throttled"

    def __init__(self, wait: int) -> None:
        super().__init__(f"That was too many requests. Try again in {wait} seconds.")
        self.headers = {"Retry-After": str(wait)}


REFUSALS = (RefusedError, EngineError)
