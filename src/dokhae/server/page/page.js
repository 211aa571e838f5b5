// The form: what to read, the question, and the request.

import { element, showNote, showReply } from "./results.js";
import { speak, words } from "./words.js";

const TOP_K = 3;
const $ = (id) => document.getElementById(id);
const form = $("form");
const files = new Map();
let request = new AbortController();
let redraw = () => showNote("idle");

function draw(view) {
  redraw = view;
  view();
}

function setLanguage(language) {
  speak(language);
  $("language").lang = language === "ko" ? "en" : "ko";
  listFiles();
  redraw();
}

function setSource(source) {
  form.elements.source.value = source;
  for (const panel of document.querySelectorAll("[data-source]")) {
    panel.hidden = panel.dataset.source !== source;
  }
}

function addFiles(added) {
  for (const file of added) files.set(file.name, file);
  setSource("files");
  listFiles();
  $("question").focus();
}

function listFiles() {
  const items = [...files.keys()].map((name) => {
    const onclick = () => {
      files.delete(name);
      listFiles();
      $("choose").focus();
    };
    const remove = element("button", { type: "button", className: "link", onclick }, words.remove);
    remove.ariaLabel = `${words.remove}: ${name}`;
    return element("li", {}, element("span", {}, name), remove);
  });
  $("files").replaceChildren(...items);
}

// What the form holds now: the route, its fields, and the pasted text if that is what is asked.
function gather() {
  const source = form.elements.source.value;
  const fields = { question: $("question").value, top_k: TOP_K };
  if (source === "files") return { fields, files: [...files.values()] };
  return { fields: source === "text" ? { ...fields, context: $("text").value } : fields };
}

function post({ fields, files }, signal) {
  const key = $("key").value.trim();
  const headers = key ? { Authorization: `Bearer ${encodeKey(key)}` } : {};
  if (!files) {
    headers["Content-Type"] = "application/json";
    return fetch("ask", { method: "POST", headers, body: JSON.stringify(fields), signal });
  }
  const body = new FormData();
  for (const [name, value] of Object.entries({ ...fields, with_text: true })) {
    body.append(name, value);
  }
  for (const file of files) body.append("files", file);
  return fetch("upload", { method: "POST", headers, body, signal });
}

// A header cannot hold Hangul; a key typed with the input method on is simply a wrong key.
const encodeKey = (key) => key.replace(/[^!-~]/g, " ");

async function ask(asked) {
  request.abort();
  const { signal } = (request = new AbortController());
  if (asked.files?.length === 0) return draw(() => showNote("needsFiles"));
  if (asked.fields.context?.trim() === "") return draw(() => showNote("needsText"));
  draw(() => showNote("reading"));
  try {
    const response = await post(asked, signal);
    const reply = await response.json().catch(() => ({}));
    if (signal.aborted) return;
    if (reply.answers) {
      const textOf = (answer) => asked.fields.context ?? reply.texts?.[answer.source];
      const guess = async () => {
        await ask({ ...asked, fields: { ...asked.fields, always_answer: true } });
        $("passage")?.focus();
      };
      draw(() => showReply(reply, textOf, asked.fields.always_answer, guess));
    } else {
      draw(() => showNote(response.status in words ? response.status : "refused", reply.detail));
    }
  } catch {
    if (signal.aborted) return;
    draw(() => showNote("unreachable"));
  }
  $("results").scrollIntoView({ block: "nearest" });
}

form.onsubmit = (event) => {
  event.preventDefault();
  ask(gather());
};
form.onkeydown = (event) => {
  if (event.key !== "Enter") return;
  // This Enter belongs to the input method. Safari ends the composition first, but still says 229.
  if (event.isComposing || event.keyCode === 229) {
    if (event.target !== $("text")) event.preventDefault();
  } else if (event.ctrlKey || event.metaKey) {
    event.preventDefault();
    form.requestSubmit();
  }
};
form.onchange = () => setSource(form.elements.source.value);

$("language").onclick = () => {
  const language = $("language").lang;
  history.replaceState(null, "", `?lang=${language}`);
  setLanguage(language);
};
$("example").onclick = () => {
  $("text").value = words.exampleText;
  $("question").value = words.exampleQuestion;
  form.requestSubmit();
};
// The example would replace what the user has pasted.
$("text").oninput = () => ($("example").hidden = $("text").value !== "");
$("choose").onclick = () => $("picker").click();
$("picker").onchange = () => {
  addFiles($("picker").files);
  $("picker").value = "";
};

// A file may be dropped anywhere: a near miss would otherwise open it in place of this page.
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") addFiles(event.dataTransfer.files);
  });
}

const wanted = new URLSearchParams(location.search).get("lang") ?? navigator.language;
setLanguage(/^ko\b/.test(wanted) ? "ko" : "en");
setSource(form.elements.source.value);

const health = await (await fetch("health")).json();
$("key-field").hidden = !health.needs_key;
$("served-choice").hidden = !health.has_documents;
if (health.has_documents && !$("text").value && !files.size) setSource("served");
