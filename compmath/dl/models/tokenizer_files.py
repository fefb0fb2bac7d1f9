"""Tokenizers on disk, as tokenizer.json: the format of Hugging Face's `tokenizers` library."""

from __future__ import annotations

import json
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from compmath.dl.models.chat import ChatTemplate, Messages, load_chat_template
from compmath.dl.models.hub import damaged, locate, read_json
from compmath.dl.tokenizer import (
    PIECE_PATTERN,
    UNIT_PATTERNS,
    UNKNOWN,
    BytePairTokenizer,
    Merge,
    Tokenizer,
    Unit,
    Vocabulary,
    checked_ids,
    only_id,
    utf8,
)
from compmath.errors import InputError, needs_extra
from compmath.language import Text

Document = dict[str, Any]


def load_tokenizer(name_or_folder: str | Path) -> Tokenizer:
    """The tokenizer that belongs to a model. One trained by this library needs no extra."""
    document = read_json(name_or_folder, "tokenizer.json")
    return _ours(document) or PublishedTokenizer(name_or_folder)


class PublishedTokenizer:
    """Any tokenizer.json, run by `tokenizers`. It adds no token of its own, not even [CLS]."""

    def __init__(self, name_or_folder: str | Path) -> None:
        self._source, path = name_or_folder, locate(name_or_folder, "tokenizer.json")
        with needs_extra("hub"):
            import tokenizers

        try:
            self.backend = tokenizers.Tokenizer.from_file(str(path))
        except Exception as error:  # it raises nothing more specific
            raise damaged(path, error) from error
        self.backend.no_truncation()
        self.backend.no_padding()
        self.vocab_size: int = self.backend.get_vocab_size()

    def encode(self, text: str) -> list[int]:
        utf8(text)
        return self.backend.encode(text, add_special_tokens=False).ids

    def decode(self, ids: Iterable[int]) -> str:
        return self.backend.decode(checked_ids(ids, self.vocab_size), skip_special_tokens=False)

    def tokens(self, ids: Iterable[int]) -> list[str]:
        return [self.decode([i]) for i in ids]

    def token_id(self, token: str) -> int:
        return only_id(token, self.encode(token))

    @cached_property
    def chat_template(self) -> ChatTemplate | None:
        """None for a base model. It is fetched when first asked for."""
        return load_chat_template(self._source)

    def chat(self, messages: str | Messages, add_generation_prompt: bool = True) -> list[int]:
        """The ids of a conversation, or of a user's one message, up to where the answer starts."""
        if self.chat_template is None:
            raise InputError(
                Text(
                    f"{self._source} no tiene plantilla de chat. Elige un modelo ajustado con "
                    "instrucciones, como HuggingFaceTB/SmolLM2-135M-Instruct.",
                    f"{self._source} has no chat template. Choose an instruction-tuned model, such "
                    "as HuggingFaceTB/SmolLM2-135M-Instruct.",
                )
            )
        if isinstance(messages, str):
            messages = [{"role": "user", "content": messages}]
        return self.encode(self.chat_template.render(messages, add_generation_prompt))


def tokenizer_files(tokenizer: Tokenizer) -> dict[str, Document]:
    """The files from which `load_tokenizer` and transformers' AutoTokenizer both load it."""
    config = {"tokenizer_class": "PreTrainedTokenizerFast", "clean_up_tokenization_spaces": False}
    with suppress(InputError):  # a lone tokenizer.json has no template to keep
        if isinstance(tokenizer, PublishedTokenizer) and (chat := tokenizer.chat_template):
            config |= {"chat_template": chat.source, **chat.tokens}
    return {"tokenizer.json": _document(tokenizer), "tokenizer_config.json": config}


def _document(tokenizer: Tokenizer) -> Document:
    if isinstance(tokenizer, PublishedTokenizer):
        return json.loads(tokenizer.backend.to_str())
    if isinstance(tokenizer, BytePairTokenizer):
        names = _spelled(tokenizer.vocabulary[: 256 + len(tokenizer.merges)])
        model = {"type": "BPE", "merges": [[names[a], names[b]] for a, b, _ in tokenizer.merges]}
        decoder = {"type": "ByteLevel"}
        decoder |= dict.fromkeys(["add_prefix_space", "trim_offsets", "use_regex"], False)
        cutter = {"type": "Sequence", "pretokenizers": [_matches(PIECE_PATTERN), decoder]}
    elif isinstance(tokenizer, Vocabulary):
        names = tokenizer.vocabulary
        model = {"type": "WordLevel", "unk_token": UNKNOWN}
        decoder = None if tokenizer.unit == "word" else {"type": "Fuse"}
        cutter = _matches(UNIT_PATTERNS[tokenizer.unit])
    else:
        raise InputError(f"A {type(tokenizer).__name__} is not a tokenizer that can be saved.")
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    return {
        "version": "1.0",
        "added_tokens": [
            {"id": tokenizer.token_id(token), "content": token, "special": True, **flags}
            for token in tokenizer.special_tokens
        ],
        "pre_tokenizer": cutter,
        "decoder": decoder,
        "model": {**model, "vocab": {name: i for i, name in enumerate(names)}},
    }


def _matches(pattern: str) -> Document:
    return {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Removed", "invert": True}


def _spelled(tokens: list[bytes]) -> list[str]:
    """GPT-2's spelling of bytes: a printable one is itself, and the others move up past 255."""
    hidden = [*range(33), *range(127, 161), 173]
    moved = {byte: 256 + i for i, byte in enumerate(hidden)}
    return [token.decode("latin-1").translate(moved) for token in tokens]


def _ours(document: Document) -> Tokenizer | None:
    """The tokenizer of this library that would write exactly `document`, if there is one."""
    try:
        model, cutter = document["model"], document["pre_tokenizer"]
        ids, special = model["vocab"], [token["content"] for token in document["added_tokens"]]
        units: list[Unit] = [
            u for u, pattern in UNIT_PATTERNS.items() if cutter == _matches(pattern)
        ]
        if units:
            tokenizer = Vocabulary(sorted(ids, key=ids.get), units[0], special)
        elif cutter["pretokenizers"][0] == _matches(PIECE_PATTERN):
            merges = [Merge(ids[left], ids[right]) for left, right in model["merges"]]
            tokenizer = BytePairTokenizer(merges, special)
        else:
            return None
        return tokenizer if _document(tokenizer) == document else None
    except (LookupError, TypeError, ValueError, AttributeError):
        return None
