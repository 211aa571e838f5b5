// Everything the page says, in both languages.

const WORDS = {
  en: {
    otherLanguage: "한국어",
    tagline: "The exact words that answer your question, and where they stand.",
    source: "Read from",
    served: "Server's documents",
    text: "Text",
    files: "Files",
    textHint: "Paste Korean or English text",
    example: "Try an example",
    dropHint: "Drop PDF, HWP, HWPX, DOCX, HTML, Markdown, CSV or text files here",
    choose: "Choose files",
    remove: "Remove",
    key: "API key",
    question: "Question",
    ask: "Ask",
    answer: "Answer",
    idle: "The answer will be shown here, in its passage.",
    reading: "Reading…",
    needsText: "Paste some text first.",
    needsFiles: "Choose a file first.",
    confidence: (percent) => `${percent} confidence`,
    page: (number) => `page ${number}`,
    passage: "Where the answer stands",
    unquoted: "These are the model’s own words. The text does not have them.",
    candidates: "Best answer and runners-up",
    noAnswer: "No answer",
    noAnswerWhy: "Nothing that was read seems to answer this question.",
    guess: "Show the closest guess",
    guessed: "Only a guess: “no answer” is likelier.",
    unreachable: "The server did not reply, or a chosen file has changed. Check both and ask again.",
    refused: "The question could not be asked.",
    401: "The API key is missing or wrong.",
    413: "That is too large. Send less at a time.",
    503: "The server cannot answer now. Try again shortly.",
    exampleQuestion: "How many books can a member borrow?",
    exampleText:
      "The Hanbit Library opens on 2 March 2027 in the old post office.\n\n" +
      "It is open from 9 am to 10 pm, and is closed on Mondays.\n\n" +
      "Cards are issued at the front desk. A member can borrow seven books at a time, " +
      "for 14 days.",
  },
  ko: {
    otherLanguage: "English",
    tagline: "질문의 답을 문서에 적힌 그대로 찾아 줍니다.",
    source: "읽을 자료",
    served: "서버의 문서",
    text: "글",
    files: "파일",
    textHint: "한국어나 영어 글을 붙여 넣으세요",
    example: "예시로 해 보기",
    dropHint: "PDF, HWP, HWPX, DOCX, HTML, 마크다운, CSV, 텍스트 파일을 여기에 놓으세요",
    choose: "파일 고르기",
    remove: "빼기",
    key: "API 키",
    question: "질문",
    ask: "묻기",
    answer: "답",
    idle: "답과 그 답이 있는 대목이 여기에 나옵니다.",
    reading: "읽는 중…",
    needsText: "먼저 글을 붙여 넣으세요.",
    needsFiles: "먼저 파일을 고르세요.",
    confidence: (percent) => `신뢰도 ${percent}`,
    page: (number) => `${number}쪽`,
    passage: "답이 있는 대목",
    unquoted: "모델이 쓴 표현입니다. 자료에는 이대로 적혀 있지 않습니다.",
    candidates: "답 후보",
    noAnswer: "답 없음",
    noAnswerWhy: "읽은 자료에서 이 질문의 답을 찾지 못했습니다.",
    guess: "가장 가까운 후보 보기",
    guessed: "추측일 뿐입니다. 답이 없을 가능성이 더 큽니다.",
    unreachable: "서버가 응답하지 않거나 고른 파일이 바뀌었습니다. 확인하고 다시 물어보세요.",
    refused: "질문을 처리하지 못했습니다.",
    401: "API 키가 없거나 틀렸습니다.",
    413: "자료가 너무 큽니다. 나누어 보내세요.",
    503: "지금은 서버가 답할 수 없습니다. 잠시 뒤에 다시 물어보세요.",
    exampleQuestion: "책은 몇 권까지 빌릴 수 있나?",
    exampleText:
      "구립 한빛도서관이 2027년 3월 2일에 문을 연다. 장서는 8만 권이다.\n\n" +
      "운영 시간은 오전 9시부터 오후 10시까지이다. 휴관일은 매주 월요일이다.\n\n" +
      "회원증은 1층 안내 데스크에서 발급한다. 회원은 한 번에 책을 7권까지 빌릴 수 있고, " +
      "대출 기간은 14일이다.",
  },
};

export let words;

export function speak(language) {
  words = WORDS[language];
  document.documentElement.lang = language;
  for (const node of document.querySelectorAll("[data-words]")) {
    node.textContent = words[node.dataset.words];
  }
  for (const node of document.querySelectorAll("[data-hint]")) {
    node.placeholder = node.ariaLabel = words[node.dataset.hint];
  }
}
