"""Questions are answered in their order of arrival, by one thread for each core."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from typing import Any, TypeVar

from dokhae.cores import cores
from dokhae.errors import InputError
from dokhae.reading.answer import Answer
from dokhae.reading.asking import Reply
from dokhae.reading.reader import Reader
from dokhae.server.schema import Question, Upload, UploadReply
from dokhae.server.served import Served
from dokhae.server.uploads import Uploads
from dokhae.storage import StrPath

T = TypeVar("T")

_TURN = 32  # questions of a batch, after which it goes to the back of the queue


class Workers:
    """A lone question is read on several cores, for latency. That costs more CPU in all, so once
    every worker has a job, each keeps to one core.
    """

    def __init__(
        self,
        paths: Sequence[StrPath],
        model: StrPath | None,
        threads: int | None = None,
        **options: Any,
    ) -> None:
        self._wide = self._narrow = Reader(model, threads=threads, **options)
        self._size, self._jobs = threads or cores(), 0
        if self._size > 1 and options.get("device", "cpu") == "cpu":
            self._narrow = Reader(model, threads=1, **options)
        for reader in (self._wide, self._narrow):
            reader.ask("?", "?", choices=["1", "2"])  # loads the network, of any kind
        self._served = Served(paths, self._wide) if paths else None
        self._uploads = Uploads()
        self._pool = ThreadPoolExecutor(self._size, "dokhae")

    async def ask(self, questions: Sequence[Question]) -> list[Reply]:
        if self._served is None and any(each.context is None for each in questions):
            raise InputError("context: is missing, and the server has no documents; send one")
        if self._wide._chooses and not all(each.choices for each in questions):
            raise InputError("choices: is missing, and the model needs them; send some")
        found: list[list[Answer]] = []
        for start in range(0, len(questions), _TURN):
            found += await self._run(self._ask, questions[start : start + _TURN])
        return [Reply(q.question, answers) for q, answers in zip(questions, found, strict=True)]

    async def ask_files(self, upload: Upload) -> UploadReply:
        return await self._run(self._ask_files, upload)

    async def _run(self, job: Callable[[Any], T], argument: object) -> T:
        self._jobs += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._pool, job, argument)
        finally:
            self._jobs -= 1

    @property
    def _reader(self) -> Reader:
        return self._wide if self._jobs < self._size else self._narrow

    def _ask(self, questions: Sequence[Question]) -> list[list[Answer]]:
        found: list[list[Answer]] = []
        for (keywords, bare), run in groupby(questions, lambda q: (q.keywords, q.context is None)):
            if bare and self._served:
                found += self._served.ask(list(run), self._reader)
            else:
                items = [(each.question, each.context or "", each.choices) for each in run]
                found += self._reader.ask_many(items, **keywords)
        return found

    def _ask_files(self, upload: Upload) -> UploadReply:
        read = self._uploads.read(upload.files)
        answers = self._reader.ask(
            upload.question, read.documents, choices=upload.choices, **upload.keywords
        )
        wanted = {answer.source for answer in answers if upload.with_text}
        texts = {each.source or "": each.text for each in read.documents if each.source in wanted}
        return UploadReply(upload.question, answers, read.warnings, texts)
