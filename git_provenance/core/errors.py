"""Failures that we expect. Their messages name the cause and the way forward, and never quote a transcript."""


class ProvenanceError(Exception):
    """The job could not be done."""

    exit_code = 1


class UsageError(ProvenanceError):
    """The command line asks for something that does not exist or is ambiguous."""

    exit_code = 2
