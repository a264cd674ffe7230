// The typed text.
import { $, ask, bar, begin, percent, phrase, reporting, root, say, server, span } from "./common.js";
import "./files.js";

const MOST_BARS = 8;
const TYPING_PAUSE_MS = 200;
let typing;

const connect = () => reporting($("status"), async () => {
  const model = (server.model = await (await ask("model")).json());
  say($("subtitle"), "model", model.classifier, (model.columns ?? model.classes).slice(0, 20).join(", "));
  root.dataset.task = model.columns ? "columns" : model.task ?? "";
  explain();
});

const explain = () => reporting($("text-status"), async () => {
  const typed = $("text").value;
  if (!typed.trim()) return void ($("result").hidden = true);
  const text = typed.replace(/\p{Surrogate}/gu, "\ufffd");
  const marks = server.model?.task === "spans";
  const [path, body] = marks ? ["predict", { texts: [text] }] : ["explain?entities=true", { text }];
  const answer = await ask(path, JSON.stringify(body)).catch((error) => {
    $("result").hidden = true;
    throw error;
  });
  const explanation = await answer.json();
  if (typed !== $("text").value) return; // A newer answer is on its way.
  if (marks) return mark($("words"), [...text], explanation.results[0].entities);
  mark($("names"), [...text], explanation.entities);
  $("named").hidden = !explanation.entities.length;
  $("result").hidden = explanation.predicted === null;
  if (explanation.predicted === null) say($("text-status"), "noTokens");
  else show(explanation);
});

// Places count characters, as an array of a text does and a JavaScript string does not.
function mark(element, characters, entities) {
  let at = 0;
  const pieces = entities.flatMap(({ start, end, text, type, confidence, predicted }) => {
    const before = characters.slice(at, start).join("");
    at = end;
    const name = Object.assign(span(text, "name"), { title: percent(confidence) });
    name.append(span(` ${type}`, "quiet"));
    if (predicted != null) name.append(" ", span(predicted, "towards"));
    return [before, name];
  });
  element.replaceChildren(...pieces, characters.slice(at).join(""));
  $("result").hidden = false;
}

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
    span(name), bar(chance), span(percent(chance)),
  ]));
}

$("text").oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(explain, TYPING_PAUSE_MS);
};
begin(connect, explain);
