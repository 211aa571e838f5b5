"""A model under other settings: changed in its own folder, or copied to one of the user's."""

import shutil
from dataclasses import asdict
from pathlib import Path

from dokhae.errors import InputError
from dokhae.reading.cache import cache_folder
from dokhae.reading.generative import template
from dokhae.reading.generative.template import Template
from dokhae.reading.settings import FORMAT, KIND, Settings
from dokhae.storage import MANIFEST, StrPath, claim_folder, read_manifest, replacing, write_manifest

_MODEL_FILES = (".json", ".txt", ".model", ".md", ".safetensors", ".onnx", ".data")
_STORED = {
    Settings: (KIND, FORMAT, "settings"),
    Template: (template.KIND, template.FORMAT, "template"),
}
_COPIED = "copied"  # in the manifest: the files that are only copies, and may be replaced


def claim_copy(output: StrPath, source: Path, settings: Settings | Template) -> Path:
    """Return `output` if it is the model's own folder, new, empty, or an earlier copy."""
    from huggingface_hub.constants import HF_HUB_CACHE

    for shared in (Path(__file__).parents[1], Path(HF_HUB_CACHE), cache_folder()):
        if Path(output).resolve().is_relative_to(shared.resolve()):
            raise InputError(f"{output}: is in the package or a cache; name a folder of your own")
    kind, version, _ = _STORED[type(settings)]
    folder = claim_folder(output, kind, version)
    names = {file.name for file in folder.iterdir()} - {MANIFEST}
    if (
        names
        and not folder.samefile(source)
        and _COPIED not in read_manifest(folder, kind, version)
    ):
        raise InputError(f"{output}: holds another model; name a new or empty folder")
    return folder


def store_copy(source: Path, folder: Path, settings: Settings | Template) -> None:
    kind, version, key = _STORED[type(settings)]
    fields = read_manifest(folder, kind, version)
    del fields["kind"], fields["format"]
    if not folder.samefile(source):
        files = [
            file
            for file in sorted(source.iterdir())
            if file.is_file() and file.suffix in _MODEL_FILES and file.name != MANIFEST
        ]
        earlier = set(fields.get(_COPIED, ()))
        fields = {_COPIED: [file.name for file in files]}
        # Until the settings are written, the folder is an unfinished one that no reader opens.
        write_manifest(folder, kind, version, **{_COPIED: sorted({*earlier, *fields[_COPIED]})})
        for file in folder.iterdir():
            if file.name in earlier:
                file.unlink()
        for file in files:
            with replacing(folder / file.name) as copy:
                shutil.copyfile(file, copy)
    write_manifest(folder, kind, version, **fields | {key: asdict(settings)})
