// The tabs, and the list of documents. Users' text enters the page only as text nodes.
const one = (selector) => document.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const data = JSON.parse(one("#data").textContent);
const wide = matchMedia("(min-width: 860px)"); // the documents then stand beside the other views
const BATCH = 50, OPENING = 400;
const tags = new Map(all(".cluster").map((row) => [+row.dataset.cluster, row.firstElementChild]));
let found = [], words = [], filter = null;

function make(tag, children, properties = {}) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const tagOf = (cluster) => make("span", tags.get(cluster).cloneNode(true).childNodes);

function show(view) {
  for (const section of all("section")) section.classList.toggle("shown", section.id === view);
  for (const tab of all("nav button")) tab.setAttribute("aria-current", tab.dataset.view === view);
  if (!wide.matches) scrollTo(0, Math.min(scrollY, one("header").offsetHeight));
}

function marked(text) {
  if (!words.length) return [text];
  const any = new RegExp(`(${words.map((word) => word.source).join("|")})`, "iu");
  return text.split(any).map((part, n) => (n % 2 ? make("mark", [part]) : part));
}

function article(i) {
  const text = data.texts[i], start = Math.max(0, text.search(words[0]) - OPENING / 2);
  const isLong = text.length > 1.5 * OPENING;
  const excerpt = isLong ? `${start ? "…" : ""}${text.slice(start, start + OPENING)}…` : text;
  const body = make("p", marked(excerpt), { dir: "auto" });
  const rest = make("button", ["Read all"], { className: "rest", hidden: !isLong });
  rest.onclick = () => { body.replaceChildren(...marked(text)); rest.remove(); };
  const facts = [`no. ${data.rows[i] + 1}`];
  if (data.labels[i] >= 0) facts.push(`confidence ${(data.confidence[i] / 100).toFixed(2)}`);
  for (const { name, cells } of data.columns) if (cells[i]) facts.push(`${name}: ${cells[i]}`);
  const about = [tagOf(data.labels[i]), ...facts.map((fact) => make("bdi", [fact]))];
  return make("article", [body, rest, make("small", about)]);
}

function listMore() {
  const start = one("#list").childElementCount;
  one("#list").append(...found.slice(start, start + BATCH).map(article));
  one("#more").hidden = start + BATCH >= found.length;
}

function update() {
  const chosen = one("#chosen").value, order = +one("#order").value;
  for (const element of all("[data-cluster]")) {
    element.classList.toggle("chosen", chosen !== "" && element.dataset.cluster === chosen);
  }
  if (!data.texts) return;
  const typed = one("#search").value.match(/\S+/g) ?? [];
  words = typed.map((word) => new RegExp(word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "iu"));
  const matches = [...data.texts.keys()].filter((i) => words.every((word) => word.test(data.texts[i])));
  found = matches.filter((i) => (chosen === "" || data.labels[i] === +chosen) && (filter?.holds(i) ?? true));
  if (order) found.sort((i, j) => order * (data.confidence[i] - data.confidence[j]));

  const others = words.length ? matches.length - found.length : 0;
  one("#found").textContent = `${found.length.toLocaleString("en")} document${found.length === 1 ? "" : "s"}`;
  Object.assign(one("#filter"), { hidden: !filter, textContent: filter?.name ?? "" });
  Object.assign(one("#everywhere"), { hidden: !others, textContent: `Show ${others} more found elsewhere` });
  one("#list").replaceChildren();
  one("#documents").scrollTop = 0;
  listMore();
}

function choose(cluster, newFilter = null) {
  one("#chosen").value = cluster;
  one("#search").value = "";
  filter = newFilter;
  update();
  if (!wide.matches) show("documents");
}

function cellFilter(cell) {
  const column = data.columns[cell.closest("section").dataset.column];
  const code = all("td", cell.parentElement).indexOf(cell);
  const group = cell.closest("table").rows[0].cells[cell.cellIndex].textContent.trim();
  return { name: `${column.name}: ${group}`, holds: (i) => column.codes[i] === code };
}

for (const section of all("[data-column]")) {
  const cells = all("tbody tr", section).map((row) => all("td", row));
  const counts = cells.map((row) => row.map((cell) => +cell.textContent));
  section.querySelector("select").onchange = ({ target }) => counts.forEach((row, r) => {
    const size = row.reduce((a, b) => a + b);
    row.forEach((count, c) => {
      const whole = target.value === "row" ? size : counts.at(-1)[c];
      cells[r][c].textContent = target.value === "count" ? count : `${Math.round(100 * count / (whole || 1))}%`;
    });
  });
}

document.addEventListener("click", ({ target }) => {
  const tab = target.closest("[data-view]"), item = target.closest("[data-cluster]");
  if (tab) show(tab.dataset.view);
  if (item) choose(item.dataset.cluster, target.matches("td") ? cellFilter(target) : null);
});
one(".controls").oninput = update;
one("#filter").onclick = () => { filter = null; update(); };
one("#everywhere").onclick = () => { filter = null; one("#chosen").value = ""; update(); };
one("#more").onclick = listMore;
new IntersectionObserver((seen) => seen.at(-1).isIntersecting && listMore()).observe(one("#more"));
wide.onchange = () => wide.matches && one("#documents.shown") && show("clusters");
document.body.classList.add("live");
show("clusters");
update();
