"""What may be a name, told by its looks: no model is loaded. The text must be in NFC."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_CAPITAL = r"(?:[A-Z]\.|[A-ZÀ-ÖØ-ÞĀ-Ž](?:[A-Za-zÀ-ž\d]|[-'’](?!s\b)(?=[A-Za-z\d]))*)"
_JOINT = r"(?:of the|of|de la|de|da|del|di|van|von|der|bin|le|la|&)"
_NAME = re.compile(
    r"""[『「《〈‘“](?P<quoted>[^\n』」》〉’”]{2,40})[』」》〉’”]"""
    rf"|(?<![A-Za-zÀ-ž\d])(?P<latin>{_CAPITAL}(?: (?:{_JOINT} )?{_CAPITAL}){{0,7}})"
    r"|(?<!\w)(?P<korean>\d{0,4}[가-힣][가-힣\d]{1,20})"
)
_ENDING = (
    "(?:에게서|에서|에게|한테|으로|부터|까지|보다|처럼|[에로와과])?[은는도의]"
    "|에게서|에서|에게|한테|으로|부터|까지|보다|처럼|께서|[이가을를에로와과]"
    "|이?[다며]|이고|이자|이라는|이었\\w+|였\\w+|입니다"
)
_PARTICLE = re.compile(f"(?<=\\w\\w)(?:{_ENDING})$")
_VERB = re.compile(r"[했됐었았있없않]|(?:[하되]는|[한된는]다|[합됩습]니다|하[여고며게지]|되어)$")
# Words that have a capital only because they open a sentence.
_OPENERS = re.compile(
    r"(?:(?:The|An?|In|On|At|By|For|From|To|With|Without|As|After|Before|During|Since|Until|When"
    r"|While|Where|Although|Though|Because|If|But|And|Or|So|Then|Later|However|Meanwhile|Also"
    r"|There|Th(?:is|at|ese|ose|eir|ey)|He|She|His|Her|Its?|We|Our|You|I|My|Both|Each|All|Some"
    r"|Many|Most|One|Once|Upon|Despite|Following|According|Born|Wh(?:at|ich|o|y)|How|Now|Today"
    r"|Yesterday|Finally|Eventually|Soon|Of|Is|Are|Was|Were|Did|Does|Do)(?: |$))+"
)


class Name(NamedTuple):
    """`text` stands at `start:end`. A Korean name is followed by its `particle`, if any."""

    text: str
    start: int
    end: int
    particle: str
    is_proper: bool
    """Whether quotation marks or capitals show it to be a name, and not just a noun."""


def find_names(text: str) -> Iterator[Name]:
    """Yield quoted titles, runs of capitalised words, and Korean words that are not verbs."""
    for match in _NAME.finditer(text):
        start, end = match.span(match.lastgroup or 0)
        particle = ""
        if match["latin"] and (opener := _OPENERS.match(match[0])):
            start += opener.end()
        elif match["korean"]:
            if found := _PARTICLE.search(match[0]):
                particle, end = found[0], start + found.start()
            if _VERB.search(text[start:end] if len(particle) > 1 else match[0]):
                continue
        if end - start > 1:
            yield Name(text[start:end], start, end, particle, not match["korean"])
