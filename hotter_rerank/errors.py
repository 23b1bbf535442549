"""The errors that users are meant to read."""


class HotterError(Exception):
    """Base of every error whose message says what went wrong and what to do."""


class InputError(HotterError, ValueError):
    """A file, text, array or setting cannot be used as given."""


class NotReadyError(HotterError):
    """The index does not exist, or has no model yet."""


class StoreError(HotterError):
    """The store refused a request, or holds something that we cannot read."""


class UnavailableError(StoreError):
    """The store cannot be reached or is overloaded; trying later may work."""


class AccessError(StoreError):
    """The cluster did not accept the credentials (401), or they do not allow the request (403)."""

    def __init__(self, message: str, status: int = 403) -> None:
        super().__init__(message)
        self.status = status


class JobError(HotterError):
    """A job failed, was cancelled, or would collide with another one."""


class PluginError(HotterError):
    """A plugin is unknown or cannot be loaded."""
