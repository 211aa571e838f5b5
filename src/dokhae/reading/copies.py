"""A model under other settings: changed in its own folder, or copied to one of the user's."""

import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Any

from dokhae.errors import InputError
from dokhae.reading.cache import cache_folder
from dokhae.reading.settings import FORMAT, KIND, Settings
from dokhae.storage import MANIFEST, StrPath, claim_folder, read_manifest, replacing, write_manifest

_MODEL_FILES = (".json", ".txt", ".model", ".md", ".safetensors", ".onnx", ".data")
_COPIED = "copied"  # in the manifest: the files that are only copies, and may be replaced


def claim_copy(output: StrPath, source: Path) -> Path:
    """Return `output` if it is the model's own folder, new, empty, or an earlier copy."""
    from huggingface_hub.constants import HF_HUB_CACHE

    for shared in (Path(__file__).parents[1], Path(HF_HUB_CACHE), cache_folder()):
        if Path(output).resolve().is_relative_to(shared.resolve()):
            raise InputError(f"{output}: is in the package or a cache; name a folder of your own")
    folder = claim_folder(output, KIND, FORMAT)
    names = {file.name for file in folder.iterdir()} - {MANIFEST}
    if names and not folder.samefile(source) and _COPIED not in _fields(folder):
        raise InputError(f"{output}: holds another model; name a new or empty folder")
    return folder


def store_copy(source: Path, folder: Path, settings: Settings) -> None:
    fields = _fields(folder)
    if not folder.samefile(source):
        files = [
            file
            for file in sorted(source.iterdir())
            if file.is_file() and file.suffix in _MODEL_FILES and file.name != MANIFEST
        ]
        earlier = set(fields.get(_COPIED, ()))
        fields = {_COPIED: [file.name for file in files]}
        # Until the settings are written, the folder is an unfinished one that no reader opens.
        write_manifest(folder, KIND, FORMAT, **{_COPIED: sorted({*earlier, *fields[_COPIED]})})
        for file in folder.iterdir():
            if file.name in earlier:
                file.unlink()
        for file in files:
            with replacing(folder / file.name) as copy:
                shutil.copyfile(file, copy)
    write_manifest(folder, KIND, FORMAT, **fields | {"settings": asdict(settings)})


def _fields(folder: Path) -> dict[str, Any]:
    manifest = read_manifest(folder, KIND, FORMAT)
    return {name: value for name, value in manifest.items() if name not in ("kind", "format")}
