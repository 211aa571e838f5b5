"""Files of a model on the Hugging Face hub."""

import sys
from contextlib import nullcontext
from pathlib import Path

from dokhae.errors import InputError


def download(name: str, patterns: list[str]) -> Path:
    """The local folder with those files of `owner/name[@revision]` that match `patterns`."""
    from huggingface_hub import snapshot_download, utils

    repository, _, revision = name.partition("@")
    try:
        utils.validate_repo_id(repository)
    except ValueError:
        raise InputError(f"{name}: is not a model folder; give a folder or a hub name") from None
    try:
        with nullcontext() if sys.stderr.isatty() else utils.disable_progress_bars():
            found = snapshot_download(
                repository, revision=revision or None, allow_patterns=patterns
            )
    except Exception as error:  # the hub's errors and its HTTP client's have no common base
        cause = type(error.__cause__ or error).__name__
        raise InputError(
            f"{name}: is no folder here, and the Hugging Face hub did not give it ({cause}); "
            "check the name and the connection"
        ) from None
    return Path(found)
