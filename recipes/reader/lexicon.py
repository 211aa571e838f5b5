"""Subjects, attributes, duties and values for made-up statutes, notices and manuals."""

from typing import NamedTuple


def _rows(text):
    return [[word.replace("_", " ") for word in line.split()] for line in text.strip().split("\n")]


# Each row holds rivals: things that one text would speak of side by side.
PEOPLE = _rows("""
회장 부회장 이사 감사 사무국장 고문 간사 총무
위원장 부위원장 상임위원 전문위원 자문위원 심사위원 운영위원
조합장 대의원 조합원 준조합원 상임이사 비상임이사
원장 부원장 연구원 수석연구원 객원연구원 행정실장
교장 교감 담임교사 보건교사 기간제_교사 학부모_대표
정회원 준회원 명예회원 특별회원 단체회원 평생회원
임대인 임차인 매도인 매수인 중개인 보증인 관리인
사업주 근로자 수습사원 계약직_직원 파견_근로자 안전관리자
신입생 재학생 편입생 대학원생 교환학생 졸업생 휴학생
성인 청소년 어린이 경로 군인 단체 지역_주민
시장 군수 구청장 도지사 교육감 이장 통장
수입업자 제조업자 판매업자 운송업자 시공자 발주자 감리자
""")
PLACES = _rows("""
본관 별관 신관 동관 서관 후생관
수영장 체육관 테니스장 축구장 헬스장 볼링장 빙상장
박물관 미술관 과학관 기념관 식물원 전망대 문예회관
열람실 자료실 세미나실 전산실 휴게실 회의실 강당
강남점 판교점 일산점 대전점 광주점 해운대점 수원점
총무과 민원실 세무과 복지과 건축과 환경과 교통과
인사팀 재무팀 영업팀 홍보팀 구매팀 법무팀 개발팀
내과 외과 안과 치과 소아과 피부과 응급실
한빛은행 새솔은행 대한전자 미래건설 푸른식품 동해물산 가온제약 누리통신
""")
THINGS = _rows("""
냉장고 세탁기 건조기 청소기 에어컨 전자레인지 가습기 정수기
본체 배터리 충전기 필터 리모컨 모터 어댑터 케이블
기본_요금제 표준_요금제 고급_요금제 학생_요금제 가족_요금제
정기예금 자유적금 신용대출 담보대출 전세대출 청약저축
초급반 중급반 고급반 주말반 야간반 속성반
필기시험 실기시험 면접 서류_전형 체력_검정 적성_검사
승용차 화물차 이륜차 승합차 전기차 경차
여권 등본 인감증명서 졸업증명서 사업자등록증 운전면허증
정기총회 임시총회 이사회 공청회 설명회 간담회
요가_강좌 서예_교실 사진_강좌 코딩_캠프 독서_모임 요리_교실
""")
# Rivals that differ in one word or letter, before a shared noun.
MODIFIERS = _rows("""
제1 제2 제3 제4
1차 2차 3차
A형 B형 C형 D형
1종 2종 3종
국내 해외
평일 주말 공휴일
하계 동계 춘계 추계
소형 중형 대형
일반 특별 우수
상반기 하반기
신규 기존
실내 야외
동부 서부 남부 북부
온라인 현장
""")


class Attribute(NamedTuple):
    """`names` mean the same. `asked` are whole questions after the subject, without a name."""

    value: str
    names: list[str]
    asked: list[str]


def _attributes(text):
    parts = (line.split("|") for line in text.strip().split("\n"))
    return [Attribute(v.strip(), _rows(names)[0], _rows(asked)[0]) for v, names, asked in parts]


OF_PEOPLE = _attributes("""
years | 임기 재임_기간 | 몇_년_동안_재임하나
money | 보수 급여 월급 | 얼마를_받나
money | 수당 | 수당을_얼마나_받나
money | 회비 연회비 | 회비를_얼마_내야_하나
age | 정년 | 몇_살까지_일할_수_있나
age | 나이 연령 | 몇_살인가
people | 정원 수 인원 | 몇_명인가
days | 휴가 휴가_일수 연차 | 며칠_쉴_수_있나
hours | 교육_시간 | 교육을_몇_시간_받아야_하나
money | 이용료 요금 | 얼마를_내야_하나
percent | 할인율 | 얼마나_할인받나
money | 과태료 |
person | 성명 이름 | 누구인가
months | 자격_유효_기간 |
""")
OF_PLACES = _attributes("""
clock | 개장_시각 개관_시간 여는_시간 | 몇_시에_문을_여나 언제_여나
clock | 폐장_시각 마감_시간 닫는_시간 | 몇_시에_문을_닫나
weekday | 휴무일 휴관일 쉬는_날 | 언제_쉬나
money | 입장료 이용료 요금 | 들어가려면_얼마를_내야_하나
people | 수용_인원 정원 | 몇_명까지_들어갈_수_있나
people | 직원_수 종업원_수 | 몇_명이_일하나
area | 면적 넓이 | 얼마나_넓은가
phone | 전화번호 연락처 문의처 |
place | 위치 주소 소재지 | 어디에_있나
person | 책임자 담당자 | 누가_맡고_있나
person | 설립자 창업자 | 누가_세웠나
date | 설립일 개관일 | 언제_생겼나
money | 예산 |
money | 매출 매출액 |
money | 주차_요금 주차비 |
""")
OF_THINGS = _attributes("""
money | 가격 판매가 비용 | 얼마인가 얼마에_살_수_있나
money | 수수료 |
money | 위약금 |
months | 보증_기간 무상_수리_기간 | 언제까지_무상으로_고쳐_주나
months | 교체_주기 | 얼마마다_바꿔야_하나
months | 유효_기간 | 얼마_동안_유효한가
days | 처리_기간 소요_기간 | 며칠_걸리나
weight | 무게 중량 | 얼마나_무거운가
power | 소비_전력 |
volume | 용량 |
percent | 금리 이율 이자율 |
percent | 합격률 |
date | 신청_마감일 접수_마감일 마감일 | 언제까지_신청해야_하나
date | 시작일 개시일 | 언제_시작하나
date | 발표일 | 언제_발표하나
date | 날짜 일시 개최일 | 언제_열리나
place | 장소 개최_장소 | 어디에서_열리나
people | 모집_인원 정원 선발_인원 | 몇_명을_뽑나
person | 담당자 | 누가_담당하나
""")
DOMAINS = [(PEOPLE, OF_PEOPLE), (PLACES, OF_PLACES), (THINGS, OF_THINGS)]

# A verbal noun, then what it may be done to.
DUTIES = _rows("""
제출 보고서 계획서 신청서 결산서 의견서 증빙_서류
납부 회비 보증금 등록금 관리비 부담금 잔금
신고 변경_사항 사고 휴업 분실_사실
반납 출입증 장비 열쇠 차량
통보 심사_결과 해지_의사 일정 처분_내용
지급 임금 퇴직금 보상금 대금
공개 회의록 명단 감사_결과
점검 소방_시설 승강기 배관
""")
RECIPIENTS = _rows("이사회 관할_구청 본부 사무국 세무서 주무_관청 관리사무소 학과_사무실 협회")[0]
_TOWNS = _rows("서울 부산 대구 인천 춘천 청주 전주 목포 포항 제주 성남 천안 창원")[0]
_STREETS = _rows("중앙로 문화로 새싹로 한내로 번영로 충효로 대학로 호수로")[0]


def _date(r):
    year = r.choice(["", f"{r.randint(1960, 2030)}년 "])
    return f"{year}{r.randint(1, 12)}월 {r.randint(1, 28)}일"


def _money(r):
    forms = ["{},000원", "{},500원", "{}만 원", "{}만원", "{}0만 원", "{}억 원"]
    return r.choice(forms).format(r.randint(1, 95))


def _person(r):
    parts = ("김이박최정강조윤장임한오", "민서준지현영수재성은동태", "우호희진아석훈미철규연")
    return "".join(map(r.choice, parts))


def _place(r):
    address = f"{r.choice(_TOWNS)} {r.choice(_STREETS)} {r.randint(1, 300)}"
    return r.choice([address, f"{r.choice(PLACES[0])} {r.randint(1, 9)}층"])


def _counted(low, high, *units):
    return lambda r: f"{r.randint(low, high)}{r.choice(units)}"


# Each kind of value: how to draw one, and the words that ask for it.
VALUES = {
    "years": (_counted(1, 9, "년"), ["몇 년", "얼마"]),
    "months": (_counted(1, 24, "개월", "개월", "년"), ["얼마", "얼마 동안"]),
    "days": (_counted(2, 60, "일"), ["며칠", "얼마"]),
    "hours": (_counted(2, 40, "시간"), ["몇 시간", "얼마"]),
    "age": (_counted(19, 70, "세"), ["몇 살", "몇 세"]),
    "people": (_counted(2, 150, "명", "명", "인"), ["몇 명", "얼마"]),
    "percent": (_counted(1, 60, "%", ".5%", "퍼센트"), ["얼마", "몇 퍼센트"]),
    "area": (_counted(30, 990, "㎡", "평"), ["얼마"]),
    "weight": (_counted(1, 90, "kg", "0g"), ["얼마"]),
    "power": (_counted(5, 190, "0W"), ["얼마"]),
    "volume": (_counted(1, 80, "L", "0mL"), ["얼마"]),
    "clock": (lambda r: f"{r.choice(['오전', '오후'])} {r.randint(5, 11)}시", ["몇 시", "언제"]),
    "weekday": (lambda r: f"{r.choice(['', '매주 '])}{r.choice('월화수목금토일')}요일", ["언제"]),
    "phone": (
        lambda r: f"0{r.randint(2, 64)}-{r.randint(200, 999)}-{r.randint(1000, 9999)}",
        ["무엇"],
    ),
    "money": (_money, ["얼마"]),
    "date": (_date, ["언제"]),
    "person": (_person, ["누구"]),
    "place": (_place, ["어디"]),
}
