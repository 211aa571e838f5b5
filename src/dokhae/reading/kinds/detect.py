"""A question's kind, from its form alone. Every question passes through here, so it is cheap."""

import re

from dokhae.text.normalize import nfc

BLANK = re.compile(r"_{3,}(?: _{3,})*|(?<!X)X{5}(?!X)")

_ENGLISH = re.compile(
    r"\W{0,9}(?:(?:if|in|on|at|for|as|when|after|before) (?![^,]*\b(?:wh(?:at|ich|o)|how))[^,]+, )?"
    r"(?:(?:is|are|was|were|do|does|did|has|have|had|[cw]ould|should|must)(?:n['’]t)?"
    r"|am|can(?:not|['’]t)?|may|will|won['’]t|shall) "
    r"(?!you (?:please )?(?:tell|know|name|say|give|find|list|explain|show))"
    r"(?!.*\b(?:what|how|(?:whom?|when|where|why)\W*$))",
    re.IGNORECASE,
)
_KOREAN = re.compile(
    r"(?:[는은인한던된운른큰싼긴][가지]|\w[나까냐]|[있없었았했였되하맞][니어아지]|죠|돼|가능해|필요해"
    r"|\w(?=요)|여부[는가]?)요?[\s?？.]*$"
)
_KOREAN_ASKS = re.compile(  # 누구나 and 언제든지 are "anyone" and "at any time"
    r"(?:무[엇슨얼어]|[뭐뭘뭔]|누[구가군굴]|언[제젠]|어[디딘딜딨])(?!(?:에?서|이)?(?:나|든지?|라도)\s)"
    r"|몇|얼[마만]|며칠|어[느떤떻떠떨땠땟때찌째쩌]|왜(?![가-힣])"
)


def offers_alternatives(question: str) -> bool:
    """Whether it asks "red or blue?", which has the form of a yes/no question."""
    return bool(re.search(r"\bor\b|아니면|또는|혹은|(?:인가|[는은]가|나|까)요?[,?] ?\w", question))


def is_yes_no(question: str) -> bool:
    """Whether it begins with an auxiliary, or ends as a Korean question and has no wh-word."""
    if _ENGLISH.match(question):
        return True
    question = nfc(question)
    return not _KOREAN_ASKS.search(question) and bool(_KOREAN.search(question[-24:]))
