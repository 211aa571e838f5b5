"""Twin sentences in the styles of statutes, notices and manuals, and questions on them.

A text states a few facts, each a (subject, attribute, value). A question asks for one of them, or
for a pair that the text does not state.
"""

import re

import lexicon

from dokhae.synthesis.grammar import ask_value, attach
from dokhae.synthesis.question import Phrase, Question

# S and T are subjects, A an attribute, V and W values, X a bystander. In a duty, D is the deed,
# O its object and R its recipient. A particle follows a colon.
STATUTE = [
    "{S}의 {A:은} {V:으로} 한다.",
    "{S}의 {A:은} {V:으로} 하되, 필요하면 조정할 수 있다.",
    "{S}의 {A:은} {V:으로} 하며, 세부 사항은 {X:이} 정한다.",
    "{S:은} {X:이} 정하고, 그 {A:은} {V:으로} 한다.",
    "{S:은} {X}의 동의를 얻어 두며, {A:은} {V:으로} 한다.",
    "{X:은} {S}의 {A:을} {V:으로} 정한다.",
    "{S}에 대하여는 {A:을} {V:으로} 한다.",
    "{X:이} 아닌 {S}의 {A:은} {V}이다.",
]
NOTICE = [
    "{S}의 {A:은} {V}입니다.",
    "{S} {A:은} {V}이며, 자세한 내용은 {X}에 문의하세요.",
    "{S}의 경우 {A:은} {V}입니다.",
    "{S:은} {A:이} {V}입니다.",
    "올해부터 {S}의 {A:이} {V:으로} 바뀝니다.",
    "{X:과} 달리 {S}의 {A:은} {V}이니 참고하시기 바랍니다.",
    "{S} {A}: {V}",
    "{A}({S}): {V}",
]
MANUAL = [
    "{S}의 {A:은} {V}이다.",
    "{S:은} {A:이} {V}이므로 미리 확인한다.",
    "{S:을} 선택하면 {A:은} {V:이} 된다.",
    "{A:은} {S} 기준 {V}이다.",
    "{S:은} {X:과} 함께 소개되었다. {A:은} {V}이다.",
    "{V:이} {S}의 {A}이다.",
]
PAIRS = [
    "{S}의 {A:은} {V:으로} 하고, {T}의 {A:은} {W:으로} 한다.",
    "{A:은} {S} {V}, {T} {W}입니다.",
    "{A:은} {S:이} {V}이고 {T:이} {W}이다.",
    "{S}의 {A:은} {V}이지만, {T:은} {W}입니다.",
]
DUTY = [
    "{S:은} {V} 이내에 {O:을} {R}에 {D}하여야 한다.",
    "{S:은} {O:을} 사유가 생긴 날부터 {V} 이내에 {R}에 {D}해야 합니다.",
    "{S:이} {O:을} {R}에 {D}하는 기한은 {V}이다.",
    "{O:은} {S:이} {V} 안에 {R}에 {D}한다.",
]
DUTY_QUESTIONS = {
    "V": [
        "{S:은} {O:을} 며칠 이내에 {D}해야 하나?",
        "{S}의 {O} {D} 기한은?",
        "{S:은} 언제까지 {O:을} {D}하나요?",
    ],
    "R": ["{S:은} {O:을} 어디에 {D}해야 하나?", "{S:이} {O:을} {D}하는 곳은?"],
    "S": ["{O:을} {D}해야 하는 사람은 누구인가?", "누가 {O:을} {D}하나요?"],
}
ASIDES = [
    "{X:은} 맡은 일을 성실히 하여야 한다.",
    "{X}에 관한 사항은 따로 정한다.",
    "{X} 관련 안내는 누리집에서 볼 수 있습니다.",
    "{X}도 이번 개편에 포함되었다.",
]
_SLOT = re.compile(r"\{(\w)(?::(\w+))?\}")


def fill(frame, **slots):
    return _SLOT.sub(lambda slot: attach(slots[slot[1]], slot[2] or ""), frame)


class Frames:
    """`names` are real nouns, mixed in so that a reader must compare words and not learn them."""

    def __init__(self, names, rng):
        self._names, self._rng = names, rng

    def questions(self):
        """Endless: two questions on each text, so that the same text has different answers."""
        while True:
            writers = [self._facts, self._titled, self._duties, self._box, self._grid]
            [write] = self._rng.choices(writers, [5, 2, 2, 2, 2])
            text, asked = write()
            for question, value, kind in self._rng.sample(asked, 2):
                if self._rng.random() < 0.1:
                    question = question.rstrip("?")
                if not value:
                    yield Question(question, text, kind)
                elif len(found := list(re.finditer(rf"(?<![\w,.]){re.escape(value)}", text))) == 1:
                    yield Question(question, text, kind, Phrase(*found[0].span(), "thing"))

    def _cast(self):
        """Four rival subjects, and three attributes that they might have."""
        rng = self._rng
        rows, attributes = rng.choice(lexicon.DOMAINS)
        subjects, draw = rng.choice(rows), rng.random()
        if draw < 0.25:
            subjects = rng.sample(self._names, 4)
        elif draw < 0.5:
            shared = rng.choice(subjects)
            twins = [f"{each} {shared}" for each in rng.choice(lexicon.MODIFIERS)]
            others = [each for each in subjects if each != shared]
            subjects = rng.sample(twins, len(twins)) + rng.sample(others, 2)
        if not 0.25 <= draw < 0.5:
            subjects = rng.sample(subjects, 4)
        chosen = rng.sample(attributes, 3)
        alike = [a for a in attributes if a.value == chosen[0].value and a not in chosen]
        if alike and rng.random() < 0.5:  # then the kind of value gives nothing away
            chosen[rng.choice([1, 2])] = rng.choice(alike)
        if rng.random() < 0.1:
            chosen = [lexicon.Attribute(a.value, [rng.choice(self._names)], []) for a in chosen]
        return subjects[:4], chosen

    def _value(self, attribute):
        return lexicon.VALUES[attribute.value][0](self._rng)

    def _ask(self, subject, attribute, written=None):
        """A question in the text's own word for the attribute, in another, or with a verb."""
        rng = self._rng
        if subject and attribute.asked and rng.random() < 0.2:
            return f"{attach(subject, '은')} {rng.choice(attribute.asked)}?"
        name = written if written and rng.random() < 0.65 else rng.choice(attribute.names)
        topic = f"{subject}{rng.choice(['의 ', '의 ', ' '])}{name}" if subject else name
        return ask_value(topic, rng.choice(lexicon.VALUES[attribute.value][1]), rng)

    def _facts(self):
        rng = self._rng
        (one, two, three, absent), (main, second, unstated) = self._cast()
        style = rng.choice([STATUTE, NOTICE, MANUAL])
        name, other_name = rng.choice(main.names), rng.choice(second.names)
        values = [self._value(main), self._value(main), self._value(second)]
        frame, draw = rng.choice(style), rng.random()
        lines = [fill(frame, S=one, A=name, V=values[0], X=three)]
        if draw < 0.2:
            lines = [fill(rng.choice(PAIRS), S=one, T=two, A=name, V=values[0], W=values[1])]
        elif draw < 0.7:
            frame = frame if rng.random() < 0.6 else rng.choice(style)
            lines.append(fill(frame, S=two, A=name, V=values[1], X=rng.choice([one, three])))
        else:
            values[1] = None
        owner = rng.choice([one, two, three])
        if rng.random() < 0.45:
            bystander = rng.choice([each for each in (one, two, three) if each != owner])
            lines.append(fill(rng.choice(style), S=owner, A=other_name, V=values[2], X=bystander))
        else:
            values[2] = None
        if rng.random() < 0.25:
            lines.append(fill(rng.choice(ASIDES), X=three))
        stranger = rng.choice([three, three, absent])
        asked = [
            (self._ask(one, main, name), values[0], "twin"),
            (self._ask(one, main, name), values[0], "twin"),
            (self._ask(two, main, name), values[1], "twin"),
            (self._ask(owner, second, other_name), values[2], "twin"),
            (self._ask(stranger, main, name), None, "other subject"),
            (self._ask(one, unstated), None, "other attribute"),
        ]
        return self._laid_out(lines, style, name), asked

    def _titled(self):
        """The subject stands in a heading, or nowhere: then any subject that is asked for fits."""
        rng = self._rng
        (one, two, _, absent), (main, second, unstated) = self._cast()
        names = [rng.choice(main.names), rng.choice(second.names)]
        values = [self._value(each) for each in (main, second, main)]
        row = rng.choice(
            ["{A}: {V};", "{A}: {V};", "- {A}: {V}", "{A:은} {V}입니다.", "{A:은} {V}이다."]
        )
        heading = rng.choice(["{S};", "{S};", "[{S}]", "{S} 안내;", "■ {S}"])
        lines = rng.sample([fill(row, A=a, V=v) for a, v in zip(names, values, strict=False)], 2)
        asked = [(self._ask(one, unstated), None, "other attribute")]
        asked.append((self._ask(rng.choice([one, None]), second, names[1]), values[1], "twin"))
        asked.append((self._ask(one, main, names[0]), values[0], "twin"))
        draw = rng.random()
        if draw < 0.3:
            return "\n".join(lines), asked
        sections = [[fill(heading, S=one), *lines]]
        if draw < 0.65:
            sections.append([fill(heading, S=two), fill(row, A=names[0], V=values[2])])
            asked.append((self._ask(two, main, names[0]), values[2], "twin"))
        asked.append((self._ask(absent, main, names[0]), None, "other subject"))
        rng.shuffle(sections)
        return "\n".join(line for section in sections for line in section), asked

    def _columns(self, count):
        """Rival subjects, and attributes with the name that a table gives each."""
        rng = self._rng
        rows, attributes = rng.choice(lexicon.DOMAINS)
        subjects = rng.sample(rng.choice([rng.choice(rows), self._names]), 4)
        chosen = [
            lexicon.Attribute(a.value, [rng.choice(self._names)], []) if rng.random() < 0.25 else a
            for a in rng.sample(attributes, count)
        ]
        return subjects, [(attribute, rng.choice(attribute.names)) for attribute in chosen]

    def _cell(self, attribute):
        """A value, and the cell that holds it."""
        rng = self._rng
        value = self._value(attribute)
        if attribute.value == "money" and rng.random() < 0.4:
            value = f"{rng.randint(1, 90)}조 {rng.randint(1, 9999):,}억 원"
        return value, value + f" ({rng.randint(1990, 2030)}년)" * (rng.random() < 0.12)

    def _box(self):
        """A table of one subject's attributes."""
        (one, _, _, absent), ((unstated, _), *columns) = self._columns(self._rng.randint(4, 13))
        lines, asked = [one], []
        for attribute, name in columns:
            value, cell = self._cell(attribute)
            lines.append(f"{name}: {cell}")
            asked.append(
                (self._ask(self._rng.choice([one, None]), attribute, name), value, "table")
            )
        asked = self._rng.sample(asked, 3) * 2
        asked.append((self._ask(one, unstated), None, "other attribute"))
        asked.append((self._ask(absent, *columns[0]), None, "other subject"))
        return ";\n".join(lines) + ";", asked

    def _grid(self):
        """A table with a row for each subject. A question may ask for the row that has a value."""
        rng = self._rng
        (absent, *subjects), ((unstated, _), *columns) = self._columns(rng.randint(3, 5))
        heading = rng.choice(["구분", "이름", "명칭", "항목", "종류", "대상"])
        lines, asked = [rng.choice(self._names)], []
        for subject in subjects:
            cells = [(*column, *self._cell(column[0])) for column in columns]
            lines.append(" | ".join([f"{heading}: {subject}", *(f"{c[1]}: {c[3]}" for c in cells)]))
            attribute, name, value, _ = rng.choice(cells)
            asked += [(self._ask(subject, attribute, name), value, "table")] * 2
            which = attach(rng.choice([heading, "것", "곳"]), "은")
            asked.append((f"{attach(name, '이')} {value}인 {which}?", subject, "table"))
        asked.append((self._ask(subjects[0], unstated), None, "other attribute"))
        asked.append((self._ask(absent, *columns[0]), None, "other subject"))
        return ";\n".join(lines) + ";", asked

    def _duties(self):
        rng = self._rng
        people = rng.sample(rng.choice(lexicon.PEOPLE), 3)
        deed, *objects = rng.choice(lexicon.DUTIES)
        objects, places = rng.sample(objects, 3), rng.sample(lexicon.RECIPIENTS, 2)
        days = [f"{count}일" for count in rng.sample(range(3, 91), 2)]
        first = {"S": people[0], "O": objects[0], "D": deed, "R": places[0], "V": days[0]}
        change = rng.choice(
            [{"S": people[1]}, {"O": objects[1]}, {"S": people[1], "O": objects[1]}]
        )
        duties = [first, first | change | {"R": places[1], "V": days[1]}][: rng.choice([1, 2, 2])]
        frame = rng.choice(DUTY)

        def ask(duty, slots):
            slot = rng.choice(slots)
            return fill(rng.choice(DUTY_QUESTIONS[slot]), **duty), duty[slot]

        slots = "VVRS" if "O" in change else "VVR"
        asked = [(*ask(rng.choice(duties), slots), "twin") for _ in range(3)]
        asked.append((ask(first | {"S": people[2]}, "VR")[0], None, "other subject"))
        asked.append((ask(first | {"O": objects[2]}, "VRS")[0], None, "other attribute"))
        return self._laid_out([fill(frame, **duty) for duty in duties], STATUTE, deed), asked

    def _laid_out(self, lines, style, topic):
        rng = self._rng
        rng.shuffle(lines)
        number = rng.randint(1, 90)
        if style is STATUTE:
            marks = rng.choice([
                [f"제{number + n}조 " for n in range(4)],
                [f"제{number}조({topic}) ① ", "② ", "③ ", "④ "],
                ["①", "②", "③", "④"],
                [""] * 4,
            ])  # fmt: skip
        else:
            marks = rng.choice([[""] * 4, [""] * 4, ["○ "] * 4, ["1. ", "2. ", "3. ", "4. "]])
        ended = all(line.endswith(".") for line in lines)
        gap = rng.choice([" ", "\n"]) if ended else rng.choice(["\n", ";\n"])
        return gap.join(mark + line for mark, line in zip(marks, lines, strict=False))
