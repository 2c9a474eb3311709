"""Any Hugging Face encoder as the word encoder. The only user of transformers."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from types import ModuleType
from typing import Any, Self

import torch
from torch import Tensor, nn

from disco_ner.core import DiscoError, Sentence, half_overlapping, import_extra, log
from disco_ner.encoders.base import Encoder, Inputs, Start, Tables
from disco_ner.encoders.quantizing import quantized
from disco_ner.settings.encoders import TransformerSettings
from disco_ner.structures.packing import Packing

_LONGEST_INPUT = 512  # a model that takes more is given no more, since attention's cost is quadratic
_PIECES_OF_A_WORD = 16  # a longer word is represented by its start
_CASED = 0.02  # the share of pieces with a capital that marks a cased vocabulary
_COST_OF_A_PASS = 50  # on a CPU, reading the weights once more takes as long as about so many pieces


def _library() -> ModuleType:
    library = import_extra("transformers", "transformers", "A transformer encoder")
    if not library.is_torch_available():
        raise DiscoError(
            f"transformers {library.__version__} needs a newer torch. Run: pip install --upgrade torch"
        )
    return library


def _pretrained(name: str) -> tuple[Tables, dict[str, Tensor]]:
    """The tables and weights of a folder, or else of a model on the Hugging Face hub.

    The tables hold its configuration and tokeniser, so that a saved model needs nothing else. Code that
    comes with a model is never run.
    """
    library, folder = _library(), Path(name).expanduser()
    where, verbosity = str(folder) if folder.is_dir() else name, library.logging.get_verbosity()
    library.logging.set_verbosity_error()  # it would list the unused weights of the pre-training head
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"  # or a .bin file would ask the hub to convert it
    try:
        model = library.AutoModel.from_pretrained(where, trust_remote_code=False, weights_only=True)
        tokenizer = _tokenizer(library, where)
        backend = tokenizer.backend_tokenizer
    except Exception as error:  # a damaged download raises whatever its parser does
        raise DiscoError(
            f"Cannot load the encoder {name} ({str(error).strip().partition(chr(10))[0][:200]}). Set "
            "transformer to a model on the Hugging Face hub, or a folder with its weights and tokeniser."
        ) from None
    finally:
        library.logging.set_verbosity(verbosity)
    if model.config.is_encoder_decoder or backend.get_vocab_size() <= len(tokenizer.all_special_ids):
        raise DiscoError(
            f"{name} is not an encoder with a tokeniser, as BERT is. Set transformer to one that is."
        )
    backend.no_padding()
    backend.no_truncation()
    # RoBERTa and its kin spend two positions on padding.
    positions = getattr(model.config, "max_position_embeddings", 0) - 2
    limit = min(size for size in (_LONGEST_INPUT, tokenizer.model_max_length, positions) if size > 0)
    configuration = {key: value for key, value in model.config.to_dict().items() if key != "_name_or_path"}
    described = {"configuration": configuration, "limit": limit, "unknown": tokenizer.unk_token_id or 0}
    return {"transformer": [json.dumps(described), backend.to_str()]}, model.state_dict()


def _tokenizer(library: ModuleType, where: str) -> Any:
    """With no configuration BERT's lower-cases, which a vocabulary that has capitals shows to be wrong."""
    tokenizer = library.AutoTokenizer.from_pretrained(where, trust_remote_code=False)
    configured = library.models.auto.tokenization_auto.get_tokenizer_config(where)
    if getattr(tokenizer, "do_lower_case", False) and "do_lower_case" not in configured:
        words = [piece for piece in tokenizer.get_vocab() if piece.isascii() and piece.isalpha()]
        if sum(not word.islower() for word in words) > _CASED * len(words):
            log.info("The encoder's vocabulary has capitals, so text keeps its case.")
            return library.AutoTokenizer.from_pretrained(where, trust_remote_code=False, do_lower_case=False)
    return tokenizer


class TransformerEncoder(Encoder):
    """Word states from a pre-trained transformer: each is the mean of the states of the word's pieces.

    A sentence that is too long for it is read in windows that overlap by half.
    """

    def __init__(self, settings: TransformerSettings, tables: Tables) -> None:
        super().__init__()
        library = _library()
        from tokenizers import Tokenizer

        described = json.loads(tables["transformer"][0])
        # An _implementation key can name a kernel on the hub, which transformers would fetch and run.
        inert = {k: v for k, v in described["configuration"].items() if not k.endswith("_implementation")}
        configuration = library.AutoConfig.for_model(**inert)
        self.transformer = library.AutoModel.from_config(configuration, trust_remote_code=False).float()
        self.width = configuration.hidden_size
        self.dropout = nn.Dropout(settings.dropout)
        self._rate = settings.transformer_learning_rate
        self._quantized: list[nn.Module] = []  # in a list, so that it is not stored with the weights
        self._tokenizer = Tokenizer.from_str(tables["transformer"][1])
        probe = self._tokenizer.encode("a")
        content = [at for at, sequence in enumerate(probe.sequence_ids) if sequence is not None]
        self._opening, self._closing = probe.ids[: content[0]], probe.ids[content[-1] + 1 :]
        self._room = described["limit"] - len(self._opening) - len(self._closing)
        self._unknown, self._padding = described["unknown"], configuration.pad_token_id or 0
        if (frozen := settings.frozen_layers) is not None:  # the embeddings too
            for weight, layer in self._layers().items():
                weight.requires_grad = layer >= frozen

    def _layers(self) -> dict[Tensor, int]:
        """Each weight's layer. The embeddings are layer -1, and what follows the layers is in the last."""
        named = dict(self.transformer.named_parameters())
        numbers = {name: int(found[1]) for name in named if (found := re.search(r"\.(\d+)\.", name))}
        last = max(numbers.values(), default=0)
        return {w: numbers.get(name, -1 if "embeddings" in name else last) for name, w in named.items()}

    def learning_rates(self) -> dict[Tensor, float]:
        return dict.fromkeys(self.transformer.parameters(), self._rate)

    @classmethod
    def start(cls, settings: TransformerSettings, sentences: Sequence[Sentence] = ()) -> Start:
        tables, weights = _pretrained(name := str(settings.transformer))
        if (folder := Path(name).expanduser()).is_dir():
            settings = settings.model_copy(update={"transformer": folder.resolve().name})
        return Start(settings, tables, lambda encoder: encoder.transformer.load_state_dict(weights))

    def collate(self, sentences: Sequence[Sentence]) -> Inputs:
        rows: list[list[int]] = []
        owned: list[tuple[int, int]] = []  # each piece's row and column
        sizes: list[int] = []
        for words in self._pieces(sentences):
            pieces = [piece for word in words for piece in word]
            sizes += map(len, words)
            for (start, end), core in half_overlapping(0, len(pieces), self._room):
                owned += ((len(rows), len(self._opening) + at - start) for at in range(*core))
                rows.append([*self._opening, *pieces[start:end], *self._closing])
        longest = max(map(len, rows))
        return {
            "ids": torch.tensor([row + [self._padding] * (longest - len(row)) for row in rows]),
            "mask": torch.arange(longest) < torch.tensor([[len(row)] for row in rows]),
            "pieces": torch.tensor([row * longest + column for row, column in owned]),
            "word_starts": torch.tensor([0, *accumulate(sizes[:-1])]),
        }

    def forward(self, inputs: Inputs, packing: Packing) -> Tensor:
        ids, mask, device = inputs["ids"], inputs["mask"].long(), inputs["ids"].device
        if self.training:
            precision, mixed = torch.bfloat16, _has_bfloat16(device)
        else:  # float16 is the more exact, and has no gradients here to lose
            precision, mixed = torch.float16, device.type == "cuda" and not torch.is_grad_enabled()
        with torch.autocast(device.type, precision, enabled=mixed):
            if device.type == "cpu":
                transformer = self._in_int8() if self.int8 and not self.training else self.transformer
                states = torch.zeros(*ids.shape, self.width)
                lengths = mask.sum(1).tolist()
                for rows in _of_like_length(sorted(range(len(ids)), key=lengths.__getitem__), lengths):
                    part = rows, slice(lengths[rows[-1]])
                    states[part] = transformer(input_ids=ids[part], attention_mask=mask[part])[0].float()
            else:
                states = self.transformer(input_ids=ids, attention_mask=mask)[0].float()
        words = nn.functional.embedding_bag(inputs["pieces"], states.flatten(0, 1), inputs["word_starts"])
        return self.dropout(words)

    def train(self, mode: bool = True) -> Self:
        if mode:
            self._quantized.clear()
        return super().train(mode)

    def _load_from_state_dict(self, *arguments: Any) -> None:
        self._quantized.clear()
        super()._load_from_state_dict(*arguments)

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_quantized": []}

    def _in_int8(self) -> nn.Module:
        self._quantized[:] = self._quantized or [quantized(self.transformer).eval()]
        return self._quantized[0]

    def _pieces(self, sentences: Sequence[Sentence]) -> Iterator[list[list[int]]]:
        """Each sentence's words as lists of piece ids. A word keeps its leading space, which some read."""
        spelt = [
            [word if at in s.attached else f" {word}" for at, word in enumerate(s.words)] for s in sentences
        ]
        distinct = list(dict.fromkeys(word for words in spelt for word in words))
        encoded = (
            self._tokenizer.encode(w.encode(errors="replace").decode(), add_special_tokens=False)
            for w in distinct
        )
        ids = {
            w: e.ids[:_PIECES_OF_A_WORD] or [self._unknown] for w, e in zip(distinct, encoded, strict=True)
        }
        return ([ids[word] for word in words] for words in spelt)


def _of_like_length(rows: list[int], lengths: Sequence[int]) -> list[list[int]]:
    """Split rows, given shortest first, into groups wherever that saves more padding than a pass costs."""
    saved, cut = max((at * (lengths[rows[-1]] - lengths[row]), at) for at, row in enumerate(rows, 1))
    if saved <= _COST_OF_A_PASS:
        return [rows]
    return _of_like_length(rows[:cut], lengths) + _of_like_length(rows[cut:], lengths)


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(getattr(torch.cpu, "_is_avx512_bf16_supported", bool)())
