// Each file gets its own card with its own choices, and waits for its turn.
import { $, Problem, ask, bar, reporting, root, say, server, span, translate } from "./common.js";

const MOST_BARS = 20;
const FORMATS = {
  xlsx: "xlsx", xlsm: "xlsx", xlsb: "xlsx", xls: "xlsx", ods: "xlsx",
  tsv: "tsv", jsonl: "jsonl", parquet: "parquet",
};
let queue = Promise.resolve();

const labelName = (label) => (label ? span(label) : say(span(""), "noLabel"));

class Card {
  constructor(file) {
    const [, stem, extension = ""] = file.name.match(/^(.*?)(?:\.(\w+?))?(?:\.gz)?$/is);
    Object.assign(this, { file, stem, element: $("card").content.firstElementChild.cloneNode(true) });
    this.find("h2").textContent = file.name;
    this.picker("format").value = FORMATS[extension.toLowerCase()] ?? "csv";
    this.element.onchange = ({ target }) => {
      if (target.name === "sheet") this.offer("text_column", []); // Its columns are others.
      if (target.name === "date_order") this.monitor();
      else this.tag();
    };
    this.find(".monitor").onclick = () => this.monitor();
    this.find(".retry").onclick = () => this.tag();
    translate(this.element);
    $("files").prepend(this.element);
  }

  find = (selector) => this.element.querySelector(selector);
  picker = (name) => this.find(`select[name="${name}"]`);

  offer(name, choices, chosen = "") {
    const options = choices.map((choice) => new Option(choice, choice));
    if (name === "date_order") for (const option of options) say(option, option.value);
    const prompt = Object.assign(say(new Option("", ""), "choose"), { disabled: true });
    this.picker(name).replaceChildren(prompt, ...options);
    this.picker(name).value = chosen;
    this.picker(name).parentElement.hidden = !choices.length;
  }

  // Sends the file with the choices made so far. If the server needs one more, offers it.
  send(path, options, pickers, receive) {
    const status = this.find("[role=status]");
    this.element.disabled = true;
    reporting(status, () => say(status, "waiting"));
    queue = queue.then(() => reporting(status, async () => {
      const limit = server.model?.limits.upload_bytes;
      if (this.file.size > limit) throw new Problem(["tooLarge", limit / 2 ** 20]);
      if (!this.file.size) throw new Problem(["empty"]);
      say(status, "working");
      const chosen = pickers.map((name) => [name, this.picker(name).value]).filter(([, v]) => v);
      const query = new URLSearchParams([["name", this.file.name], ...options, ...chosen]);
      const answer = await ask(`${path}?${query}`, this.file).catch((error) => {
        const { option, choices } = error.answer ?? {};
        if (!this.picker(option)) throw error;
        this.offer(option, choices);
        throw new Problem([`choose_${option}`]);
      });
      say(status, "done", await receive(answer));
    })).then(() => (this.element.disabled = false));
  }

  tag() {
    this.find(".summary").hidden = true;
    this.send("tag", [["summary", true]], ["sheet", "text_column", "format"], async (answer) => {
      const form = await answer.formData();
      this.show(JSON.parse(form.get("summary")));
      return this.save(".download", form.get("file"), `tagged.${this.picker("format").value}`);
    });
  }

  monitor() {
    const pickers = ["sheet", "text_column", "date_order"];
    this.send("monitor", [["lang", root.lang]], pickers, async (answer) =>
      this.save(".report", await answer.blob(), "monitor.html"));
  }

  save(selector, blob, ending) {
    const link = this.find(selector);
    URL.revokeObjectURL(link.href);
    Object.assign(link, { href: URL.createObjectURL(blob), download: `${this.stem}-${ending}` });
    link.click();
    return link.download;
  }

  show({ rows, columns, text_columns, labels, first_rows }) {
    this.offer("text_column", columns, text_columns.length === 1 ? text_columns[0] : "");
    say(this.find(".read"), "read", rows, columns.length, text_columns.join(" + "));
    this.find(".bars").replaceChildren(...labels.slice(0, MOST_BARS).flatMap(([label, count]) => [
      labelName(label), bar(count / rows), say(span(""), "count", count, { percent: count / rows }),
    ]));
    say(this.find(".more"), labels.length > MOST_BARS ? "more" : "", labels.length - MOST_BARS);
    this.find("tbody").replaceChildren();
    for (const [text, label, confidence] of first_rows) {
      const row = this.find("tbody").insertRow();
      const sure = say(span("", "quiet"), confidence === null ? "" : "confidence", { percent: confidence });
      row.insertCell().append(text);
      row.insertCell().append(labelName(label), sure);
    }
    this.find(".summary").hidden = false;
  }
}

function take(files) {
  for (const file of files) new Card(file).tag();
  $("files").firstElementChild?.scrollIntoView({ block: "center" });
}

$("file").onchange = ({ target }) => {
  take(target.files);
  target.value = ""; // So that the same file can be chosen again.
};
// The whole page takes a file: a near miss would otherwise open it in place of the page.
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    $("drop").classList.toggle("over", type === "dragover");
    if (type === "drop") take(event.dataTransfer.files);
  });
}
