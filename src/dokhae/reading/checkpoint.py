"""A Hugging Face checkpoint, by folder or hub name: its config, weights and tokenizer.

Only safetensors and JSON are opened. No pickle is loaded, and no code from a checkpoint is run.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 (teaches NumPy bfloat16, in which many weights are stored)
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from tokenizers import implementations, processors

from dokhae.errors import InputError, require_extra
from dokhae.hub import download
from dokhae.reading.cache import TRANSLATOR, local_folder, stored_kind
from dokhae.reading.generative import template
from dokhae.reading.graph import read_weights
from dokhae.reading.settings import KIND, NETWORK, TOKENIZER, Head, Settings
from dokhae.storage import MANIFEST, StrPath, is_finished
from dokhae.text.files import parse_json, read_text

CHARACTER_HEAD = "char_head"
PRETRAINED = "pretrained"  # the kind of folder that `pretrain` writes
# These count positions from one past the padding id.
ROBERTA_FAMILY = ("roberta", "xlm-roberta", "camembert")

_SMALL_FILES = ["*config.json", "*token*.json", "vocab.*", "merges.txt", "*.model", MANIFEST]
_BYTE_LEVEL = ("roberta", "bart")
_WORDPIECE_CLASSES = ("BertTokenizer", "ElectraTokenizer", "DistilBertTokenizer")


@dataclass(frozen=True)
class Checkpoint:
    name: str
    folder: Path
    config: dict[str, Any]

    @property
    def first_position(self) -> int:
        roberta = self.config["model_type"] in ROBERTA_FAMILY
        return int(self.config.get("pad_token_id", 1)) + 1 if roberta else 0

    @property
    def kind(self) -> str | None:
        """Which of our kinds of model this is, if we made it."""
        return stored_kind(self.folder)

    def head(self) -> Head | None:
        """The trained answer head that the weights hold, if any."""
        if self.kind == KIND:
            return Settings.load(self.folder).head
        names = {name for file in self._weight_files() for name in _open(file).keys()}  # noqa: SIM118
        if "".join(self.config.get("architectures") or []) == "ModernBertForQuestionAnswering":
            return "token" if "classifier.weight" in names else None
        return "token" if any(name.startswith("qa_outputs.") for name in names) else None

    def settings(self, head: Head | None = None) -> Settings:
        """How to read with this checkpoint, or with a new `head` on it."""
        own = self.head()
        if not (head := head or own):
            raise _no_head(self.name)
        if head == own and self.kind == KIND:
            return Settings.load(self.folder)
        positions = self.config.get("max_position_embeddings", 512) - self.first_position
        usual = 2 if self.config["model_type"] in ("bert", "electra") else 0
        settings = Settings(head, self.config.get("type_vocab_size", usual) > 1, positions)
        return settings.resized(min(settings.window, positions), None)

    def weights(self) -> dict[str, NDArray[np.float32]]:
        if (self.folder / NETWORK).exists() and (self.folder / MANIFEST).exists():
            return read_weights(self.folder / NETWORK)
        return {
            name: tensors.get_tensor(name).astype(np.float32, copy=False)
            for tensors in map(_open, self._weight_files())
            for name in tensors.keys()  # noqa: SIM118 (not a dict)
        }

    def check_weights(self) -> None:
        """Refuse weights that are missing, pickled or damaged."""
        for file in self._weight_files():
            _open(file)

    def tokenizer_json(self) -> str:
        """The tokenizer in the `tokenizers` format, built from older files if need be."""
        if (self.folder / TOKENIZER).exists():
            return read_text(self.folder / TOKENIZER)
        file = self.folder / "tokenizer_config.json"
        options = _read_object(file) if file.exists() else {}
        if "auto_map" in options:
            raise InputError(
                f"{self.name}: its tokenizer is code of its own, which dokhae never runs; "
                f"use a checkpoint with a {TOKENIZER}"
            )
        kind = (options.get("tokenizer_class") or "BertTokenizer").removesuffix("Fast")
        if (self.folder / "vocab.txt").exists() and kind in _WORDPIECE_CLASSES:
            tokenizer: Any = implementations.BertWordPieceTokenizer(
                str(self.folder / "vocab.txt"),
                lowercase=options.get("do_lower_case", True),
                strip_accents=options.get("strip_accents"),
                handle_chinese_chars=options.get("tokenize_chinese_chars", True),
            )
            return str(tokenizer.to_str())
        if (self.folder / "merges.txt").exists() and self.config["model_type"] in _BYTE_LEVEL:
            spaced = options.get("add_prefix_space", False)
            vocabulary, merges = (str(self.folder / name) for name in ("vocab.json", "merges.txt"))
            tokenizer = implementations.ByteLevelBPETokenizer(vocabulary, merges, spaced)
            sep, cls = ((token, tokenizer.token_to_id(token)) for token in ("</s>", "<s>"))
            tokenizer.post_processor = processors.RobertaProcessing(sep, cls, True, spaced)
            return str(tokenizer.to_str())
        if not any(self.folder.glob("vocab.*")) and not any(self.folder.glob("*.model")):
            raise InputError(f"{self.name}: has no tokenizer; save one there with save_pretrained")
        require_extra("train", f"converting the tokenizer of {self.name}")
        from transformers import AutoTokenizer

        loaded: Any = AutoTokenizer.from_pretrained(self.folder, trust_remote_code=False)
        return str(loaded.backend_tokenizer.to_str())

    def _weight_files(self) -> list[Path]:
        whole, index = (self.folder / f"model.safetensors{end}" for end in ("", ".index.json"))
        if whole.exists():
            files = [whole]
        elif index.exists():
            shards = set(_read_object(index).get("weight_map", {}).values())
            files = [self.folder / Path(shard).name for shard in sorted(shards)]
        else:
            raise InputError(
                f"{self.name}: has no model.safetensors, and pickled weights are never loaded; "
                "save it again with save_pretrained in transformers 5"
            )
        return files + list(self.folder.glob(f"{CHARACTER_HEAD}.safetensors"))


def open_checkpoint(model: StrPath | None, *, needs_head: bool = True) -> Checkpoint:
    """Find `model`, downloading it if it is a hub name. None is the built-in reader."""
    name, folder = "the built-in reader" if model is None else str(model), find_config(model)
    if not local_folder(model).is_dir():
        # The config is enough to spare the user a download that would be refused.
        classes = "".join(_read_config(folder, name).get("architectures") or ["QuestionAnswering"])
        if needs_head and "QuestionAnswering" not in classes and not (folder / MANIFEST).exists():
            raise _no_head(name)
        folder = download(name, ["model*.safetensors*", f"{CHARACTER_HEAD}.safetensors"])
    return Checkpoint(name, folder, _read_config(folder, name))


def open_generative(model: StrPath | None) -> Checkpoint:
    """Find a model that writes answers. One that has only been pre-trained is refused."""
    name, folder = str(model), find_config(model)
    if (folder / TRANSLATOR).exists() and stored_kind(folder) == template.KIND:
        raise InputError(
            f"{name}: holds only int8 weights; fp32, exhaustive and spans_only need the "
            "model that it was converted from"
        )
    config = _read_config(folder, name)
    if stored_kind(folder) == PRETRAINED or config.get("architectures") == ["BartModel"]:
        raise InputError(
            f"{name}: is only pre-trained, and has not learnt to answer; "
            f"teach it with: dokhae train DATASET --task generative --model {name} -o DIR"
        )
    return open_checkpoint(model, needs_head=False)


def find_config(model: StrPath | None) -> Path:
    """The folder with `model`'s config and tokenizer. No weights are downloaded."""
    folder = local_folder(model)
    if folder.is_file():
        raise InputError(f"{model}: is a file; give the model's folder, or a hub name")
    return folder if folder.is_dir() else download(str(model), _SMALL_FILES)


def _read_config(folder: Path, name: str) -> dict[str, Any]:
    # Loading says so if this is an index, or an unfinished run.
    if (kind := stored_kind(folder)) == template.KIND:
        template.Template.load(folder)
    elif kind == PRETRAINED:
        if not is_finished(folder):
            raise InputError(f"{folder}: has not finished; run pretrain with --resume")
    elif (folder / MANIFEST).exists():
        Settings.load(folder)
    config = _read_object(folder / "config.json") if (folder / "config.json").exists() else {}
    if "model_type" not in config:
        raise InputError(f'{name}: has no config.json with a "model_type"; expected a checkpoint')
    return config


def _read_object(file: Path) -> dict[str, Any]:
    content = parse_json(read_text(file), file)
    if not isinstance(content, dict):
        raise InputError(f"{file}: is not a JSON object; restore it from a copy")
    return content


def _open(file: Path) -> Any:
    try:
        return safe_open(file, "np")
    except (SafetensorError, OSError) as error:
        raise InputError(f"{file}: is damaged ({error}); download or copy it again") from None


def _no_head(name: str) -> InputError:
    return InputError(
        f"{name}: has no trained answer head; "
        f"train one with: dokhae train DATASET --model {name} -o DIR"
    )
