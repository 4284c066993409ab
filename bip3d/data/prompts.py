"""Turns phrases into token tensors, and builds the tokenizer of a model that has no pretrained one."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from tokenizers import Encoding, Tokenizer, models, normalizers, pre_tokenizers

from bip3d.errors import Bip3dError
from bip3d.models.config import PADDING
from data_shards.scan import Description

if TYPE_CHECKING:
    from bip3d.models.structures import Prompts

_SPECIAL = ("[PAD]", "[UNK]", "[CLS]", "[SEP]")
_NORMALIZER, _SPLITTER = normalizers.BertNormalizer(lowercase=True), pre_tokenizers.BertPreTokenizer()

_PROMPT_TOKENS = 768  # the length above which a class list is split; EmbodiedScan's 284 classes take 685

Spans = list[list[int]]  # half-open character ranges


class Tokens(NamedTuple):
    """The (prompts, tokens) arrays that `Prompts` holds as tensors."""

    ids: np.ndarray
    positions: np.ndarray
    segments: np.ndarray
    is_word: np.ndarray

    def tensors(self) -> "Prompts":
        import torch  # An exported model runs without it.

        from bip3d.models.structures import Prompts

        return Prompts(*map(torch.from_numpy, self))


class PromptEncoder:
    """Tokenises prompts. `positions` is the size of BERT's position table, which limits the length of a phrase."""

    def __init__(self, tokenizer: Tokenizer, positions: int) -> None:
        self.tokenizer, self.positions = tokenizer, positions
        marks = (
            ("<s>", "</s>") if tokenizer.token_to_id("[CLS]") is None else ("[CLS]", "[SEP]")
        )  # RoBERTa's, or BERT's
        self.start, self.end = map(tokenizer.token_to_id, marks)

    def encode(self, prompts: Sequence[Sequence[str]]) -> "Prompts":
        return self.tokenise(prompts).tensors()

    def tokenise(self, prompts: Sequence[Sequence[str]]) -> Tokens:
        """Encode each list of phrases as `[CLS] phrase [SEP] phrase [SEP] …`, and pad to the longest."""
        scans = []
        for phrases in prompts:
            tokens = [(self.start, 0, 0, False)]  # each token's id, position, segment, and whether it is a word
            for segment, phrase in enumerate(phrases, start=1):
                words = self._words(phrase)
                tokens += [(word, position, segment, True) for position, word in enumerate(words)]
                tokens.append((self.end, len(words), segment, False))
            scans.append(tokens)
        longest = max(map(len, scans))
        table = np.array([tokens + [(0, 0, PADDING, False)] * (longest - len(tokens)) for tokens in scans])
        ids, positions, segments, is_word = table.transpose(2, 0, 1).copy()
        return Tokens(ids, positions, segments, is_word.astype(bool))

    def split(self, phrases: Sequence[str]) -> list[Sequence[str]]:
        """Divide a long class list evenly into the fewest prompts that stay near the length that models train on."""
        ends = np.cumsum([len(self._words(phrase)) + 1 for phrase in phrases])
        count = math.ceil(ends[-1] / _PROMPT_TOKENS)
        parts = (ends - 1) * count // ends[-1]  # the prompt of each phrase
        return [[phrases[number] for number in np.flatnonzero(parts == part).tolist()] for part in np.unique(parts)]

    def covered(self, phrase: str, spans: Spans) -> list[int]:
        """Return the positions of the phrase's tokens that overlap any of `spans`."""
        offsets = enumerate(self._tokens(phrase).offsets)
        return [position for position, (a, b) in offsets if any(a < end and start < b for start, end in spans)]

    def has_words(self, phrase: str) -> bool:
        return len(self._tokens(phrase)) > 0

    def _tokens(self, phrase: str) -> Encoding:
        # A "[SEP]" that a user types must stay text. This is set on every call, because pickling loses it.
        self.tokenizer.encode_special_tokens = True
        return self.tokenizer.encode(_with_spaces(phrase), add_special_tokens=False)

    def _words(self, phrase: str) -> list[int]:
        words = self._tokens(phrase).ids
        if not 0 < len(words) < self.positions:
            raise Bip3dError(f"the phrase {phrase[:60]!r} has {len(words)} tokens; it needs 1 to {self.positions - 1}")
        return words


def target_spans(description: Description) -> list[Spans]:
    """Return the character ranges that name each target in a description. A target that is not named has none.

    A single target is named by the first occurrence of its name, as in the authors' code, but never one that starts
    inside another word. The spans from the dataset's file are used if the name does not occur, or if there are several
    targets.
    """
    spans = [*description.spans, *[[] for _ in description.targets]][: len(description.targets)]
    if len(spans) == 1 and description.names and (name := _with_spaces(description.names[0]).strip()):
        for pattern in (rf"(?<!\w){re.escape(name)}(?!\w)", rf"(?<!\w){re.escape(name)}"):
            if match := re.search(pattern, _with_spaces(description.text), re.IGNORECASE):
                return [[list(match.span())]]
    return spans


def build_tokenizer(phrases: Iterable[str]) -> Tokenizer:
    """Make a BERT-style tokenizer for a new text encoder. It knows these phrases' words, and spells out others."""
    letters = set("abcdefghijklmnopqrstuvwxyz0123456789.,-'")
    known = _words(phrases) | letters | {f"##{letter}" for letter in letters}
    return _word_pieces([*_SPECIAL, *sorted(known)])


def with_words(tokenizer: Tokenizer, phrases: Iterable[str]) -> Tokenizer:
    """Append new words to a tokenizer from `build_tokenizer`. A pretrained one stays, as its word pieces cover them."""
    if not _is_own(tokenizer) or not (new := unknown_words(tokenizer, phrases)):
        return tokenizer
    vocabulary = tokenizer.get_vocab()
    return _word_pieces([*sorted(vocabulary, key=vocabulary.__getitem__), *new])


def unknown_words(tokenizer: Tokenizer, phrases: Iterable[str]) -> list[str]:
    """Return the words that our own tokenizer can only spell out, or that a pretrained one cannot write at all."""
    if _is_own(tokenizer):
        return sorted(word for word in _words(phrases) if tokenizer.token_to_id(word) is None)
    return sorted(word for word in _words(phrases) if {"[UNK]", "<unk>"} & set(tokenizer.encode(word).tokens))


def require_distinct_tokens(tokenizer: Tokenizer, classes: Iterable[str]) -> None:
    """Refuse two classes with the same tokens, because the model could never tell them apart."""
    first: dict[tuple[int, ...], str] = {}
    for name in classes:
        other = first.setdefault(tuple(tokenizer.encode(_with_spaces(name), add_special_tokens=False).ids), name)
        if other != name:
            raise Bip3dError(f"the classes {other!r} and {name!r} are the same words to the text encoder: rename one")


def _is_own(tokenizer: Tokenizer) -> bool:
    """Return whether `build_tokenizer` made this tokenizer."""
    return tuple(map(tokenizer.id_to_token, range(len(_SPECIAL)))) == _SPECIAL


def _words(phrases: Iterable[str]) -> set[str]:
    texts = (_NORMALIZER.normalize_str(_with_spaces(text)) for text in set(phrases))
    return {word for text in texts for word, _ in _SPLITTER.pre_tokenize_str(text)}


def _word_pieces(tokens: Sequence[str]) -> Tokenizer:
    tokenizer = Tokenizer(models.WordPiece({token: number for number, token in enumerate(tokens)}, unk_token="[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = _NORMALIZER, _SPLITTER
    return tokenizer


def _with_spaces(phrase: str) -> str:
    """Read underscores as spaces, because class names such as tv_monitor stand for several words."""
    return phrase.replace("_", " ")
