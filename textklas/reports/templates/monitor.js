// Opens and filters the posts that the page holds. They reach the page only as text nodes.
const $ = (id) => document.getElementById(id);
const { posts, colours, starts, end } = JSON.parse($("held").textContent);
const dialog = document.querySelector("dialog");
const fields = $("filters").elements;
const lang = document.documentElement.lang;
const colourOf = new Map(colours);
const AT_ONCE = 20;
const ADDRESS = /(https?:\/\/[^\s<>"]*[^\s<>".,;:!?)…])/i;
// The link that heads each name's row in its own table.
const owners = new Map();
for (const link of document.querySelectorAll("td:first-child > a[data-query]")) {
  const asked = JSON.parse(link.dataset.query);
  if ("posts" in asked && !owners.has(asked.tag)) owners.set(asked.tag, link);
}
let query = {}, found = [];

function make(name, properties, ...children) {
  const element = Object.assign(document.createElement(name), properties);
  element.append(...children.filter(Boolean));
  return element;
}

const outside = (href, text) => make("a", { href, target: "_blank", rel: "noopener noreferrer" }, text);
const number = (value) => value.toLocaleString(lang);
const labelsOf = (post) => {
  const towards = post.towards?.[query.also ?? query.tag];
  return towards === undefined ? post.labels : [towards];
};

function label(name, text = name) {
  const dot = make("i", { className: "dot" });
  dot.style.background = colourOf.get(name);
  return make("span", { className: "label" }, dot, text);
}

function item(post) {
  const { dataset } = $("list");
  const author = post.author && make("a", { href: "#posts" }, post.author);
  if (author) author.dataset.query = JSON.stringify({ author: post.author });
  const counts = ["likes", "shares"].map((key) => post[key] && `${dataset[key]}: ${number(post[key])}`);
  const facts = [post.date?.replace("T", " "), author, ...labelsOf(post).map((name) => label(name)), ...counts];
  if (post.link) facts.push(outside(post.link, dataset.open));
  const text = post.text.split(ADDRESS).map((part, at) => (at % 2 ? outside(part, part) : part));
  const head = facts.filter(Boolean).map((fact) => make("span", {}, fact));
  return make("li", {}, make("small", {}, ...head), make("p", {}, ...text));
}

// A query's times have minutes, and hold until the reader picks another day.
const limit = (name, time) =>
  query[name]?.slice(0, 10) === fields[name].value ? query[name] : fields[name].value && fields[name].value + time;

function filter() {
  const words = fields.keyword.value.toLowerCase().split(/\s+/).filter(Boolean);
  const [since, until] = [limit("since", "T00:00"), limit("until", "T23:59")];
  const tags = [query.tag, query.also].filter(Boolean);
  const opened = posts.filter((post) =>
    tags.every((tag) => post.tags.includes(tag)) && (query.author ?? post.author) === post.author &&
    (query.row ?? post.row) === post.row);
  found = opened.filter((post) =>
    (!fields.label.value || labelsOf(post).includes(fields.label.value)) &&
    (!since || post.date >= since) && (!until || post.date <= until) &&
    words.every((word) => `${post.author} ${post.text}`.toLowerCase().includes(word)));
  const sizes = new Map();
  for (const name of found.flatMap(labelsOf)) sizes.set(name, (sizes.get(name) ?? 0) + 1);
  const { phrase, of } = $("found").dataset;
  const isPart = found.length === opened.length && query.posts > found.length;
  const said = (isPart ? of.replace("{all}", number(query.posts)) : phrase).replace("{posts}", number(found.length));
  const mix = [...sizes].sort((a, b) => b[1] - a[1]).slice(0, 8);
  $("found").replaceChildren(said, ...mix.flatMap(([name, size]) => [" \u2002", label(name, `${name} ${number(size)}`)]));
  $("list").replaceChildren();
  more();
}

function more() {
  const shown = $("list").children.length;
  $("list").append(...found.slice(shown, shown + AT_ONCE).map(item));
  $("more").hidden = shown + AT_ONCE >= found.length;
}

function ask(asked) {
  query = asked;
  if (query.period) {
    const next = starts[starts.indexOf(query.period) + 1] ?? end;
    query.since = query.period;
    query.until = new Date(Date.parse(`${next}Z`) - 60_000).toISOString().slice(0, 16);
  }
  fields.keyword.value = "";
  fields.label.value = query.label ?? "";
  for (const name of ["since", "until"]) fields[name].value = query[name]?.slice(0, 10) ?? "";
  filter();
}

// A name's own view repeats its row, whose figures are from all the posts.
function view(row) {
  const headings = row.closest("table").tHead.rows[0].cells;
  const span = () => `, ${starts[0].slice(0, 10)} – ${starts.at(-1).slice(0, 10)}`;
  return [...row.cells].slice(1).filter((cell) => cell.hasChildNodes()).map((cell) => {
    const title = make("small", {}, headings[cell.cellIndex].textContent, cell.querySelector(".trend") && span());
    return make("div", {}, title, ...cell.cloneNode(true).childNodes);
  });
}

function open(event) {
  const target = event.target.closest("[data-query]");
  if (!target) return;
  event.preventDefault();
  const asked = JSON.parse(target.dataset.query);
  if (target.matches("svg")) {
    const { left, width } = target.getBoundingClientRect();
    asked.period = starts[Math.min(Math.floor((starts.length * (event.clientX - left)) / width), starts.length - 1)];
  }
  const owner = owners.get(asked.tag);
  const row = owner?.closest("tr");
  const name = owner ?? target;
  const spellings = JSON.parse(name.dataset.query).spellings ?? [];
  $("opened").textContent = [name.textContent.trim() || asked.period.replace("T00:00", "").replace("T", " "), ...spellings].join(" / ");
  $("subject").replaceChildren(...(row ? view(row) : []));
  dialog.append($("explorer"));
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  ask(asked);
}

posts.sort((a, b) => (a.date === b.date ? 0 : (a.date ?? "") < (b.date ?? "") ? 1 : -1));
fields.label.append(...colours.map(([name]) => new Option(name, name)));
document.addEventListener("click", open);
$("filters").oninput = filter;
$("filters").onsubmit = (event) => event.preventDefault();
$("more").onclick = more;
$("close").onclick = () => dialog.close();
dialog.onclose = () => {
  if (dialog.open) return;
  $("subject").replaceChildren();
  $("posts").append($("explorer"));
  ask({});
};
ask({});
