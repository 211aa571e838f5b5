"""A run's whole state in one safetensors file: replaced atomically, and free of pickle."""

import json
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from dokhae.errors import InputError
from dokhae.reading.settings import TOKENIZER
from dokhae.storage import MANIFEST, replacing, write_manifest

if TYPE_CHECKING:
    from dokhae.reading.checkpoint import Checkpoint

FORMAT = 1
TOKENIZER_FILES = ("tokenizer_config.json", "special_tokens_map.json")


def save_checkpoint(
    path: Path, model: torch.nn.Module, optimizer: torch.optim.Optimizer, run: dict[str, Any]
) -> None:
    """Store the weights, the optimizer's moments and `run`, which is JSON."""
    tensors = {f"model/{name}": value for name, value in model.state_dict().items()}
    for index, moments in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{index}/{name}": value for name, value in moments.items()}
    # safetensors refuses tensors that share memory, as tied weights do.
    seen = set()
    for name, value in tensors.items():
        address = value.untyped_storage().data_ptr()
        tensors[name] = (value.clone() if address in seen else value).contiguous()
        seen.add(address)
    with replacing(path) as file:
        save_file(tensors, file, {"format": str(FORMAT), "run": json.dumps(run)})


def load_checkpoint(
    path: Path, model: torch.nn.Module, optimizer: torch.optim.Optimizer, settings: dict[str, Any]
) -> dict[str, Any]:
    """Restore a run that was started with the same `settings`, and return its `run`."""
    weights: dict[str, torch.Tensor] = {}
    state: dict[int, dict[str, torch.Tensor]] = {}
    try:
        with safe_open(path, "pt") as file:
            if int(file.metadata()["format"]) > FORMAT:
                raise InputError(f"{path}: was written by a later release; upgrade dokhae")
            run: dict[str, Any] = json.loads(file.metadata()["run"])
            for key in file.keys():  # noqa: SIM118 (not a dict)
                part, _, name = key.partition("/")
                if part == "model":
                    weights[name] = file.get_tensor(key)
                else:
                    index, _, name = name.partition("/")
                    state.setdefault(int(index), {})[name] = file.get_tensor(key).clone()
    except (SafetensorError, KeyError, TypeError):
        raise InputError(f"{path}: is damaged; delete it to train from the start") from None
    for name, value in json.loads(json.dumps(settings)).items():
        if run["settings"].get(name) != value:
            raise InputError(
                f"{path}: was made with {name} {run['settings'].get(name)}, not {value}; "
                "repeat the first command with --resume, or choose another folder"
            )
    model.load_state_dict(weights)
    optimizer.load_state_dict({**optimizer.state_dict(), "state": state})
    return run


@contextmanager
def publishing(folder: Path, kind: str, version: int, stale: Iterable[str]) -> Iterator[Path]:
    """Yield a scratch folder whose files then take the place of `stale` in the claimed `folder`.

    The folder counts as unfinished until the caller writes its full manifest.
    """
    with tempfile.TemporaryDirectory(dir=folder, prefix=".dokhae-") as scratch:
        yield Path(scratch)
        write_manifest(folder, kind, version)
        for name in stale:
            (folder / name).unlink(missing_ok=True)
        for file in Path(scratch).iterdir():
            shutil.copymode(folder / MANIFEST, file)  # safetensors writes owner-only
            file.replace(folder / file.name)


def copy_tokenizer(checkpoint: "Checkpoint", folder: Path) -> None:
    (folder / TOKENIZER).write_text(checkpoint.tokenizer_json(), "utf-8")
    for name in TOKENIZER_FILES:
        if (checkpoint.folder / name).exists():
            shutil.copyfile(checkpoint.folder / name, folder / name)
