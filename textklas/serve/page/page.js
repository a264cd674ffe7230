// Texts and labels reach the page only as textContent, so markup in them stays text.
import { PHRASES } from "./phrases.js";

const MOST_BARS = 8;
const TYPING_PAUSE_MS = 200;
const $ = (id) => document.getElementById(id);
const root = document.documentElement;
let model, token, typing;

class Problem extends Error {
  constructor(...phrase) {
    super();
    this.phrase = phrase;
  }
}

const phrase = (key, ...values) => PHRASES[root.lang][key].replace(/{}/g, () => values.shift());
const percent = (part) =>
  part.toLocaleString(root.lang, { style: "percent", minimumFractionDigits: 1 });

// An element remembers its phrase, so that it can be said again in the other language.
function say(element, key = "", ...values) {
  Object.assign(element.dataset, { say: key, values: JSON.stringify(values) });
  element.textContent = key && phrase(key, ...values);
}

function translate() {
  for (const element of document.querySelectorAll("[data-say]")) {
    say(element, element.dataset.say, ...JSON.parse(element.dataset.values ?? "[]"));
  }
}

function span(textContent, className = "", style = {}) {
  const element = Object.assign(document.createElement("span"), { textContent, className });
  for (const entry of Object.entries(style)) element.style.setProperty(...entry);
  return element;
}

async function ask(path, body) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const response = await fetch(path, { method: body ? "POST" : "GET", headers, body });
  $("unlock").hidden = response.status !== 401;
  if (response.status === 401) throw new Problem(token ? "wrongToken" : "needToken");
  if (!response.ok) throw new Problem("failed", (await response.json()).detail);
  return response;
}

async function reporting(status, work) {
  say(status);
  status.className = "";
  try {
    await work();
  } catch (error) {
    say(status, ...(error.phrase ?? ["offline"]));
    status.className = "error";
  }
}

const connect = () => reporting($("token-status"), async () => {
  model = await (await ask("model")).json();
  say($("model"), "model", model.classifier, model.classes.slice(0, 20).join(", "));
  explain();
});

const explain = () => reporting($("text-status"), async () => {
  const typed = $("text").value;
  if (!typed.trim()) return void ($("result").hidden = true);
  const text = typed.replace(/\p{Surrogate}/gu, "\ufffd");
  const answer = await ask("explain", JSON.stringify({ text })).catch((error) => {
    $("result").hidden = true;
    throw error;
  });
  const explanation = await answer.json();
  if (typed !== $("text").value) return; // A newer answer is on its way.
  $("result").hidden = explanation.predicted === null;
  if (explanation.predicted === null) say($("text-status"), "noTokens");
  else show(explanation);
});

function show({ predicted, confidence, label, words, probabilities }) {
  $("predicted").textContent = predicted === "" ? phrase("noLabel") : predicted;
  say($("confidence"), "confidence", percent(confidence));
  say($("for"), "for", label);
  const strongest = Math.max(1e-9, ...words.map((word) => Math.abs(word.share)));
  $("words").replaceChildren(...words.flatMap(({ text, share }) => {
    const strength = { "--strength": ((0.55 * Math.abs(share)) / strongest).toFixed(2) };
    const word = span(text, share > 0 ? "for" : "against", strength);
    word.title = share.toFixed(3);
    return [word, " "];
  }));
  const likeliest = Object.entries(probabilities).sort((a, b) => b[1] - a[1]).slice(0, MOST_BARS);
  $("chances").replaceChildren(...likeliest.flatMap(([name, chance]) => [
    span(name), span("", "bar", { "--part": `${100 * chance}%` }), span(percent(chance)),
  ]));
}

const tag = (file) => reporting($("file-status"), async () => {
  const limit = model?.limits.upload_bytes;
  if (file.size > limit) throw new Problem("tooLarge", limit / 2 ** 20);
  say($("file-status"), "working", file.name);
  const format = $("format").value;
  const query = new URLSearchParams({ name: file.name, format });
  if ($("column").value.trim()) query.set("text_column", $("column").value.trim());
  const href = URL.createObjectURL(await (await ask(`tag?${query}`, file)).blob());
  const download = `${file.name.replace(/(\.\w+)?(\.gz)?$/, "")}-tagged.${format}`;
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  say($("file-status"), "done", download);
});

$("language").onclick = () => {
  root.lang = localStorage.language = root.lang === "id" ? "en" : "id";
  translate();
  explain();
};
$("unlock").onsubmit = (event) => {
  event.preventDefault();
  token = $("token").value;
  connect();
};
$("text").oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(explain, TYPING_PAUSE_MS);
};
$("file").onchange = ({ target }) => {
  if (target.files.length) tag(target.files[0]);
  target.value = ""; // So that the same file can be chosen again.
};
// The whole page takes a file: a near miss would otherwise open it in place of the page.
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    $("drop").classList.toggle("over", type === "dragover");
    if (type === "drop") tag(event.dataTransfer.files[0]);
  });
}

root.lang = localStorage.language === "en" ? "en" : "id";
translate();
connect();
