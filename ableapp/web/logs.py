import logging
import traceback
from types import TracebackType

ExceptionInfo = tuple[type[BaseException] | None, BaseException | None, TracebackType | None]


class PrivateFormatter(logging.Formatter):
    """Logs where an exception arose but not its text, in which libraries quote the value that they met."""

    def formatException(self, ei: ExceptionInfo) -> str:
        _, error, trace = ei
        return "".join(traceback.format_tb(trace)) + type(error).__name__
