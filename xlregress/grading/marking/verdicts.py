"""What a typed yes or no, or a choice from a list, means. Whatever leaves a doubt is not read at all."""

import re
from collections.abc import Sequence

from xlregress.data.cells.kinds import TRUTH_WORDS
from xlregress.data.cells.name_keys import name_key
from xlregress.grading.marking.answer_sheet import Answer

_YES, _NO = "yes|да|sí|sim|evet|はい|예|ja|oui", "no|нет|não|hayır|いいえ|아니요|nein"
_ALONE = {
    **TRUTH_WORDS,
    **dict.fromkeys(("y", "1", "si", "yeah", "yep"), True),
    **dict.fromkeys(("n", "0", "non", "nope"), False),
}
_SIGNIFICANT = r"(?:(?:a|statistically) )*significant"
# In this order, since each takes its words out of the text.
_CLAIMS = (
    (rf"(?:not|non)[- ]?{_SIGNIFICANT}|insignificant|no {_SIGNIFICANT}", 0.0),
    (r"(?:fail(?:s|ed)? to|not) reject(?:ed)?", 0.0),
    (r"significant|reject(?:ed)?", 1.0),
    (_YES, 1.0),
    (_NO, 0.0),
)
_HEDGE = re.compile(r"[?/]|\b(?:but|or|if|unless|however|though|although|maybe|perhaps|only|sure|know|idea|clue)\b")
_DENIAL = re.compile(r"\b(?:not|non|never|neither|nor|hardly|barely|without|fail\w*)\b")
_COMPARISON = re.compile(r"\b(?:less|lower|smaller|greater|higher|larger|bigger|more) than\b")
_LEVEL = re.compile(r"\bat (?:the |an? )?(?:(?:alpha|α) ?=? ?)?(\d*[.,]?\d+)")
_NEUTRAL = re.compile(
    r"it|its|s|is|was|are|has|the|this|there|an?|at|of|on|in|as|and|so|since|because|therefore|thus|hence|we|i|do|does"
    r"|can|statistically|highly|very|variable|coefficient|slope|predictor|effect|relationship|level|significance|alpha"
    r"|α|p|value|f|t|n|below|above|null|hypothesis|h|ho|e"
)


def read_verdict(answer: Answer, subjects: Sequence[str] = (), level: float = 5) -> list[float]:
    """1 for yes and 0 for no. `subjects` are what the question is about, and `level` its percentage."""
    text = name_key(answer).strip(".!").replace("’", "'")
    if text in _ALONE:
        return [float(_ALONE[text])]
    text = re.sub(r"\bcannot\b|\bcan'?t\b|n't\b|(?<=\bis)nt\b|(?<=\bdo)nt\b", " not", text)
    for subject in subjects:
        text = re.sub(rf"(?<!\w){re.escape(name_key(subject))}(?!\w)", " ", text)
    levels = [float(each.replace(",", ".")) for each in _LEVEL.findall(text)]
    if _HEDGE.search(text) or any(round(each, 9) not in _spellings(level) for each in levels):
        return []
    leads_with_it = re.match(rf"(?:{_YES}|{_NO})\s*(?:$|[-–—,.;:(]|(?:because|since|as|it)\b)", text)
    text, said = " ".join(text.split()), set()
    for words, verdict in _CLAIMS:
        text, found = re.subn(rf"(?<!\w)(?:{words})(?!\w)", " ", text)
        if found:
            said.add(verdict)
    if leads_with_it:
        is_clear = said == {0.0} or not _DENIAL.search(text)
    else:
        is_clear = all(map(_NEUTRAL.fullmatch, re.findall(r"[^\W\d]+", _COMPARISON.sub("", text))))
    return list(said) if is_clear and len(said) == 1 else []


def read_choice(answer: Answer, choices: Sequence[str]) -> list[float]:
    def bare(text: object) -> str:
        return " ".join(re.sub(r"\b(?:the|model|regression)\b|\.$", " ", name_key(text)).split())

    exact = [place for place, each in enumerate(choices) if name_key(each) == name_key(answer)]
    places = exact or [place for place, each in enumerate(choices) if bare(each) == bare(answer)]
    return [float(places[0])] if answer is not None and len(places) == 1 else []


def _spellings(level: float) -> set[float]:
    return {round(each, 9) for each in (level, level / 100, 100 - level, 1 - level / 100)}
