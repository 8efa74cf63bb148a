"""How many tokens a text takes, guessed without the model's tokeniser, which an endpoint does not share."""

import math


def estimate_tokens(text: str) -> int:
    """About what Qwen's tokeniser gives for mixed Chinese and English."""
    narrow = len(text.encode("ascii", "ignore"))
    return math.ceil(narrow / 4 + 0.75 * (len(text) - narrow))
