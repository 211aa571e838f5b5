"""What clients send and get. The OpenAPI description is made from these."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import UploadFile
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from dokhae.reading.answer import MAX_ANSWER_LENGTH
from dokhae.reading.asking import Reply
from dokhae.reading.contents import checked_choices
from dokhae.text.normalize import normalize

BATCH = 1000
QUESTION_LENGTH = 2000
CHOICES, CHOICE_LENGTH, HOPS = 16, 500, 4


def _written(question: str) -> str:
    if not normalize(question).text.strip():
        raise ValueError("is empty; write one")
    return question


def _offered(choices: list[str] | None) -> list[str]:
    return list(checked_choices(choices))


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid")

    question: Annotated[
        str,
        Field(max_length=QUESTION_LENGTH, examples=["훈민정음은 누가 만들었나?"]),
        AfterValidator(_written),
    ]
    choices: Annotated[
        list[Annotated[str, Field(max_length=CHOICE_LENGTH)]] | None,
        Field(max_length=CHOICES, description="The possible answers; each gets a probability."),
        AfterValidator(_offered),
    ] = None
    hops: int = Field(1, ge=1, le=HOPS, description="How many documents the answer may rest on.")
    top_k: int | None = Field(
        None, ge=1, le=100, description="How many answers to give; by default 1, or every choice."
    )
    always_answer: bool = Field(False, description='Answer even if "no answer" is likelier.')
    max_answer_length: int = Field(MAX_ANSWER_LENGTH, ge=1, le=10_000, description="Characters.")

    @property
    def keywords(self) -> dict[str, Any]:
        return self.model_dump(include={"hops", "top_k", "always_answer", "max_answer_length"})


class Question(Options):
    context: str | None = Field(
        None,
        description="The text to ask. Without it, the served documents are asked.",
        examples=["훈민정음은 세종이 만들었다."],
    )


class Upload(Options):
    files: list[UploadFile] = Field(description="Text, Markdown, HTML, PDF, DOCX, HWP or CSV.")
    with_text: bool = Field(False, description="Also return the text of the files that answer.")


@dataclass(frozen=True)
class UploadReply(Reply):
    """`warnings` names files that were read only in part. `texts` maps a source to its text."""

    warnings: list[str]
    texts: dict[str, str]


@dataclass(frozen=True)
class Health:
    status: str
    version: str
    has_documents: bool
    needs_key: bool


@dataclass(frozen=True)
class Refusal:
    """One line: the cause and the remedy."""

    detail: str
