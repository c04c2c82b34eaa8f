"""What the detectors need to know of the world's writing systems."""

import re
import unicodedata

# For a character class: Thai, Lao, Burmese, Khmer, kana, Han and Hangul. Their words touch a path or an address with
# no space between, so a change of script is the only boundary.
UNSPACED = (
    r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uff66-\uff9f"
    r"\U00020000-\U000323af"
)
_ESCAPED_ACCENT = re.compile(r"(?<=[^\W\d_])\\u(03[0-6][0-9A-Fa-f])")


def nfc(text: str) -> str:
    """With each accent joined to its letter. macOS writes them apart in file names, and a keyboard together."""
    return unicodedata.normalize("NFC", text)


def nfc_pattern(pattern: str) -> str:
    """A regular expression for composed text, also where it spells an accent as an escape."""
    return nfc(_ESCAPED_ACCENT.sub(lambda match: chr(int(match[1], 16)), pattern))
