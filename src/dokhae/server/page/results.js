// Drawing a reply. Text enters the page only as text nodes, so a document's markup is never run.

import { words } from "./words.js";

const REACH = 5000; // code points shown on each side of an answer
const status = document.getElementById("status");
const details = document.getElementById("details");

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const line = (className, text) => element("p", { className }, text);
const button = (onclick, ...children) => element("button", { type: "button", onclick }, ...children);

export function showNote(key, detail = "") {
  const calm = key === "idle" || key === "reading";
  status.replaceChildren(line(calm ? "quiet" : "error", words[key]), line("quiet", detail));
  details.replaceChildren();
}

// `textOf(answer)` is the text that its offsets count in, if the page has it.
export function showReply(reply, textOf, guessed, guess) {
  const [best, ...others] = reply.answers;
  const warnings = (reply.warnings ?? []).map((warning) => line("error", warning));
  if (!best) {
    status.replaceChildren(line("none", words.noAnswer), line("quiet", words.noAnswerWhy));
    status.append(...warnings);
    details.replaceChildren(guessed ? "" : button(guess, words.guess));
    return;
  }
  const meter = element("meter", { value: best.score, low: 0.4, high: 0.7, optimum: 1 });
  meter.ariaHidden = "true";
  const headline = element("span", { id: "best" }, best.text);
  const passage = element("div", { id: "passage", tabIndex: 0, role: "region" });
  passage.ariaLabel = words.passage;
  const place = line("quiet", "");
  const unquoted = element("p", { id: "unquoted", className: "error" }, words.unquoted);

  const answers = [best, ...others];
  const buttons = answers.map((answer) =>
    button(
      () => choose(answer),
      element("span", {}, answer.text),
      element("small", {}, percent(answer.score)),
    ),
  );
  function choose(answer) {
    buttons.forEach((node, n) => (node.ariaPressed = answers[n] === answer));
    place.textContent = [answer.source, answer.page && words.page(answer.page)]
      .filter(Boolean)
      .join(", ");
    // A generated answer may not be in the text, and then has no offsets.
    const text = answer.start === null ? undefined : textOf(answer);
    passage.replaceChildren(...(text === undefined ? inEvidence(answer) : inText(text, answer)));
    unquoted.hidden = answer.start !== null;
    passage.hidden = !passage.textContent;
    const mark = passage.querySelector("mark");
    if (mark) passage.scrollTop = mark.offsetTop - passage.clientHeight / 2;
  }

  status.replaceChildren(
    element("p", { className: "best" }, headline),
    element("p", { className: "confidence" }, meter, words.confidence(percent(best.score))),
    ...(guessed ? [line("error", words.guessed)] : []),
    ...warnings,
  );
  details.replaceChildren(unquoted, place, passage);
  if (others.length) {
    const choices = element("div", { id: "choices" }, ...buttons);
    details.append(element("h2", {}, words.candidates), choices);
  }
  choose(best);
}

function percent(score) {
  if (score < 0.01) return "<1%";
  return score > 0.99 ? ">99%" : `${Math.round(100 * score)}%`;
}

function inText(text, { start, end }) {
  const points = [Math.max(start - REACH, 0), start, end, end + REACH];
  const [from, first, last, to] = unitOffsets(text, points);
  return [
    (from > 0 ? "…" : "") + text.slice(from, first),
    element("mark", {}, text.slice(first, last)),
    text.slice(last, to) + (to < text.length ? "…" : ""),
  ];
}

// The server counts code points. JavaScript counts UTF-16 units, of which an emoji has two.
function unitOffsets(text, points) {
  let [point, unit] = [0, 0];
  return points.map((wanted) => {
    for (; point < wanted && unit < text.length; point++) {
      unit += text.codePointAt(unit) > 0xffff ? 2 : 1;
    }
    return unit;
  });
}

// Of a served document the page gets one sentence. A 5 is not to be marked inside a 15.
function inEvidence({ text, evidence }) {
  const literal = text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const edge = "(?<![0-9A-Za-z](?=[0-9A-Za-z]))";
  return evidence
    .split(new RegExp(`${edge}(${literal})${edge}`))
    .map((part, n) => (n % 2 ? element("mark", {}, part) : part));
}
