# Each takes only a message, because a DataLoader rebuilds a worker's error from its text.


class BatchmillError(Exception):
    """The base of this package's errors."""


class SourceError(BatchmillError):
    """A broker, topic or folder is missing or does not answer."""


class FormatError(BatchmillError):
    """A record is not a batch that this version can read."""


class GapError(BatchmillError):
    """A step is missing, as after retention."""


class JobError(BatchmillError):
    """The job that `sample` runs could not be started, or has failed."""


class SettingError(JobError, ValueError):
    """The job has refused one of its keys."""


class RequestError(BatchmillError, ValueError):
    """The server has refused a request that would not succeed later either."""
