// Texts and labels reach the page only as textContent, so markup in them stays text.
import { PHRASES } from "./phrases.js";

export const $ = (id) => document.getElementById(id);
export const root = document.documentElement;
export const server = { model: null, token: null };

// `answer` is what the server said, if anything.
export class Problem extends Error {
  constructor(phrase, answer = {}) {
    super();
    Object.assign(this, { phrase, answer });
  }
}

// A value is a text, a number or { percent: 0.5 }.
const written = (value) =>
  value.percent?.toLocaleString(root.lang, { style: "percent", minimumFractionDigits: 1 }) ??
  value.toLocaleString(root.lang);

export const percent = (part) => written({ percent: part });
export const phrase = (key, ...values) =>
  PHRASES[key][root.lang === "id" ? 0 : 1].replace(/{}/g, () => written(values.shift()));

// An element remembers its phrase, so that it can be said again in the other language.
export function say(element, key = "", ...values) {
  Object.assign(element.dataset, { say: key, values: JSON.stringify(values) });
  element.textContent = key && phrase(key, ...values);
  return element;
}

export function translate(within = document) {
  for (const element of within.querySelectorAll("[data-say]")) {
    say(element, element.dataset.say, ...JSON.parse(element.dataset.values ?? "[]"));
  }
}

export function span(textContent, className = "", style = {}) {
  const element = Object.assign(document.createElement("span"), { textContent, className });
  for (const entry of Object.entries(style)) element.style.setProperty(...entry);
  return element;
}

export const bar = (part) => span("", "bar", { "--part": `${100 * part}%` });

export async function ask(path, body) {
  const headers = server.token ? { Authorization: `Bearer ${server.token}` } : {};
  const response = await fetch(path, { method: body ? "POST" : "GET", headers, body });
  $("unlock").hidden = response.status !== 401;
  if (response.status === 401) throw new Problem([server.token ? "wrongToken" : "needToken"]);
  if (response.ok) return response;
  const key = { 413: "overLimit", 422: "unusable", 429: "busy" }[response.status] ?? "failed";
  throw new Problem([key], await response.json());
}

// The server speaks English, so its own words follow the page's, as a detail.
export async function reporting(status, work) {
  say(status);
  status.className = status.dataset.detail = "";
  try {
    await work();
  } catch (error) {
    say(status, ...(error.phrase ?? ["offline"]));
    status.className = "error";
    status.dataset.detail = error.answer?.detail ?? "";
  }
}

// Runs the frame. `connect` asks the server with the token so far; `redraw` follows a new language.
export function begin(connect, redraw) {
  $("language").onclick = () => {
    root.lang = localStorage.language = root.lang === "id" ? "en" : "id";
    translate();
    redraw();
  };
  $("unlock").onsubmit = (event) => {
    event.preventDefault();
    server.token = $("token").value;
    connect();
  };
  root.lang = localStorage.language === "en" ? "en" : "id";
  translate();
  connect();
}
