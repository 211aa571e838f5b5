import dokhae
from dokhae.reading.skim import Excerpt, excerpt
from dokhae.reading.spans import Span

OTHER = "봄에는 들판에 꽃이 핀다. 강물은 낮은 곳으로 흐른다. 아침 기차는 늘 붐빈다. "


def test_the_excerpt_holds_the_matching_sentence_and_maps_back():
    passage = OTHER * 4 + "훈민정음은 세종이 만들었다. " + OTHER * 4
    part = excerpt("훈민정음은 누가 만들었나?", passage)
    assert len(part.text) < len(passage) / 4
    at = part.text.index("세종")
    [span] = part.settle([Span(at, at + 2, 9.0)], 5)
    assert span == Span(passage.index("세종"), passage.index("세종") + 2, 9.0)


def test_an_excerpt_below_a_raised_threshold_leaves_the_whole_passage_to_be_read():
    asked = "훈민정음은 누가 만들었나?", OTHER * 2 + "훈민정음은 세종이 만들었다. " + OTHER * 2
    wary = dokhae.Reader(threshold=1000).ask(*asked, always_answer=True)
    assert wary == dokhae.Reader(skim=False).ask(*asked, always_answer=True)
    assert wary != dokhae.Reader().ask(*asked)


def test_nothing_is_left_out_without_a_lead():
    assert excerpt("Who?", OTHER * 4) is None
    assert excerpt("?", OTHER * 4) is None
    assert excerpt("무엇이 피나?", "꽃이 핀다.") is None


def test_an_unsure_or_bridging_span_settles_nothing():
    part = Excerpt("가나\n다라", starts=[0, 3], origins=[10, 50])
    assert part.settle([Span(0, 2, 1.0)], 5) is None
    assert part.settle([Span(1, 4, 9.0), Span(0, 1, 8.0)], 5) is None
    assert part.settle([Span(4, 5, 9.0), Span(1, 4, 8.0)], 5) == [Span(51, 52, 9.0)]
