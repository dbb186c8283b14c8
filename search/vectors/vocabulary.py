"""A model's tokenizer, and which texts it can read."""

from collections import Counter
from pathlib import Path

from search.text.words import script
from search.vectors.files import TOKENIZER

# A model with fewer tokens of a script reads it letter by letter, and finds all texts in it alike.
MIN_TOKENS_OF_A_SCRIPT = 1_000


class Vocabulary:
    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(folder / TOKENIZER)
        tokenizer.padding = tokenizer.truncation = None
        self.tokenizer = tokenizer.compile()
        self.scripts = self._known_scripts()

    def tokens(self, text: str) -> list[int]:
        """Tokenise a user's text, which stays text even where it spells a special token such as [SEP]."""
        return list(self.tokenizer.encode(text, add_special_tokens=False, encode_special_tokens=True).ids)

    def knows_script(self, text: str) -> bool:
        letters = {letter: count for letter, count in Counter(text).items() if letter.isalpha()}
        known = sum(count for letter, count in letters.items() if script(letter) in self.scripts)
        return 2 * known > sum(letters.values())

    def _known_scripts(self) -> set[str]:
        # Decoded, since a byte-level vocabulary spells every script in Latin letters.
        endings = Counter(self.tokenizer.decode([id])[-1:] for id in range(self.tokenizer.get_vocab_size()))
        pieces: Counter[str] = Counter()
        for letter in filter(str.isalpha, endings):
            pieces[script(letter)] += endings[letter]
        return {name for name, count in pieces.items() if count >= MIN_TOKENS_OF_A_SCRIPT}
