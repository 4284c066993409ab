"""From phrases to token tensors."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from bip3d.errors import Bip3dError
from bip3d.models.inputs import PADDING, Prompts


def build_tokenizer(phrases: Iterable[str]) -> Tokenizer:
    """Make a BERT-style tokenizer for a text encoder that starts from nothing: these words, else single letters."""
    normalizer, splitter = normalizers.BertNormalizer(lowercase=True), pre_tokenizers.BertPreTokenizer()
    words = {word for text in phrases for word, _ in splitter.pre_tokenize_str(normalizer.normalize_str(_spoken(text)))}
    letters = set("abcdefghijklmnopqrstuvwxyz0123456789.,-'")
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *sorted(words | letters | {f"##{letter}" for letter in letters})]
    tokenizer = Tokenizer(models.WordPiece({token: number for number, token in enumerate(tokens)}, unk_token="[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizer, splitter
    return tokenizer


def _spoken(phrase: str) -> str:
    """Class names such as tv_monitor stand for words."""
    return phrase.replace("_", " ")


class PromptEncoder:
    def __init__(self, tokenizer: Tokenizer, positions: int) -> None:
        self.tokenizer, self.positions = tokenizer, positions
        self.start, self.end = tokenizer.token_to_id("[CLS]"), tokenizer.token_to_id("[SEP]")

    def encode(self, prompts: Sequence[Sequence[str]]) -> Prompts:
        """Encode each scan's list of phrases, and pad to the longest."""
        scans = []
        for phrases in prompts:
            tokens = [(self.start, 0, 0, False)]
            for segment, phrase in enumerate(phrases, start=1):
                words = self._words(phrase)
                tokens += [(word, position, segment, True) for position, word in enumerate(words)]
                tokens.append((self.end, len(words), segment, False))
            scans.append(tokens)
        longest = max(map(len, scans))
        table = np.array([tokens + [(0, 0, PADDING, False)] * (longest - len(tokens)) for tokens in scans])
        ids, positions, segments, is_word = torch.from_numpy(table.transpose(2, 0, 1).copy())
        return Prompts(ids, positions, segments, is_word.bool())

    def _words(self, phrase: str) -> list[int]:
        self.tokenizer.encode_special_tokens = True  # A typed "[SEP]" stays text. Pickling forgets this.
        words = self.tokenizer.encode(_spoken(phrase), add_special_tokens=False).ids
        if not 0 < len(words) < self.positions:
            raise Bip3dError(f"the phrase {phrase[:60]!r} has {len(words)} tokens; it needs 1 to {self.positions - 1}")
        return words
