// The labelling page. The server keeps everything, and each reply is the whole state.
import { $, Problem, ask, bar, begin, phrase, reporting, say, span } from "./common.js";

const KEYS = [..."1234567890abcdefghijklmopqrtvwxyz"]; // N, S and U are taken.
const REFRESH_MS = 3000;
let state, turn = 0, busy = false, ticked = new Set();

// One change at a time: a key pressed before the next text shows would label it unread.
async function send(change) {
  if (busy) return;
  const mine = ++turn;
  busy = Boolean(change);
  await reporting($("status"), async () => {
    const body = change && JSON.stringify({ output: state.output, ...change });
    const response = await ask("state", body).catch((error) => {
      if (!error.phrase) throw new Problem(["notSaved"]);
      throw error.answer.detail ? new Problem(["refused"], error.answer) : error;
    });
    const reply = await response.json();
    if (mine === turn) show(reply, change);
  });
  if (change) busy = false;
}

function show(reply, change) {
  if (reply.output !== state?.output || reply.several > state.several) $("several").checked = reply.several;
  if (reply.question?.key !== state?.question?.key) {
    ticked = new Set();
    $("question").textContent = reply.question?.text ?? "";
    $("question").scrollTop = 0;
  } else if (reply.question && !change && state.question.suggested.length) {
    reply.question = state.question; // A suggestion must not change under the finger.
  }
  if (change?.classes) $("name").value = "";
  const isNew = JSON.stringify(reply) !== JSON.stringify(state);
  state = reply;
  if (isNew) draw();
}

function draw() {
  const { question, classes, last, skipped, score } = state;
  const several = $("several").checked, suggested = question?.suggested ?? [];
  $("desk").hidden = false;
  say($("subtitle"), "labelled", state.labelled, state.open);
  say($("problem"), state.problem && "notWritten", state.output).dataset.detail = state.problem;
  say($("hint"), !question ? "finished" : !classes.length ? "firstClasses" : question.random ? "atRandom" : "pick");
  $("choices").replaceChildren(...(question ? classes : []).map(([name], at) => choice(name, at, suggested)));
  $("confirm").hidden = !question || !(several || suggested.length === 1);
  say($("confirm").lastChild, several ? (ticked.size ? "save" : "noneFits") : "accept");
  $("skip").hidden = $("several").parentNode.hidden = !question;
  $("undo").hidden = !last;
  const said = last?.labels ? last.labels.join(", ") || phrase("noLabel") : phrase("skipped");
  say($("last"), last ? "last" : "", said, last?.text.slice(0, 200) ?? "");
  const most = Math.max(1, ...classes.map(([, size]) => size));
  $("sizes").replaceChildren(...classes.flatMap(([name, size]) => [
    span(name), bar(size / most), !size && state.typed.includes(name) ? remover(name) : span(size),
  ]));
  $("name").placeholder = phrase("newClass");
  say($("again"), "askAgain", skipped.length).hidden = !skipped.length;
  const points = (part) => Math.round(100 * part);
  if (score) say($("score"), "score", points(score.now), ...score.range.map(points), score.rows);
  else say($("score"), "noScore");
  say($("trend"), score?.trend, points(score?.before));
  say($("saved"), "saved", state.output);
  $("next").textContent = state.train;
}

function button(className, onclick, ...children) {
  const element = Object.assign(document.createElement("button"), { className, onclick });
  element.append(...children);
  return element;
}

function choice(name, at, suggested) {
  const key = Object.assign(document.createElement("kbd"), { textContent: KEYS[at]?.toUpperCase() ?? "" });
  const element = button("plain", () => choose(name), key, " ", span(name));
  if (suggested.includes(name)) element.append(span(phrase("suggestion"), "suggestion"));
  if ($("several").checked) element.setAttribute("aria-pressed", ticked.has(name));
  return element;
}

const remover = (name) =>
  button("plain remove", () => send({ classes: state.typed.filter((other) => other !== name) }), phrase("remove"));
const answer = (labels) => state.question && send({ key: state.question.key, labels });

function choose(name) {
  if (!$("several").checked) return answer([name]);
  if (!ticked.delete(name)) ticked.add(name);
  draw();
}

$("confirm").onclick = () => answer($("several").checked ? [...ticked] : state.question.suggested);
$("skip").onclick = () => answer(null);
$("undo").onclick = () => send({ undo: [state.last.id] });
$("again").onclick = () => send({ undo: state.skipped });
$("several").onchange = draw;
$("add").onsubmit = (event) => {
  event.preventDefault();
  const names = $("name").value.split(/[,;]/).filter((name) => name.trim());
  $("question").focus();
  send({ classes: [...state.typed, ...names] });
};
// After a click, Enter must not press the same button again.
document.onclick = (event) => event.detail && event.target.closest("button, .tick") && document.activeElement.blur();
document.onkeydown = (event) => {
  const key = event.key?.toLowerCase(), { target } = event;
  if (!state || event.ctrlKey || event.metaKey || event.altKey || target.matches("#name, #token")) return;
  if (key === "enter" && target.matches("button")) return;
  const control = $({ enter: "confirm", s: "skip", u: "undo", n: "name" }[key]) ?? $("choices").children[KEYS.indexOf(key)];
  if (!control || control.hidden) return;
  event.preventDefault();
  if (key === "n") control.focus();
  else if (!event.repeat) control.click();
};

// This brings the latest score, and another tab's answers. An error stays until the next try.
const refresh = () => document.hidden || $("status").textContent || send();
setInterval(refresh, REFRESH_MS);
window.onfocus = refresh;
begin(send, () => state && draw());
