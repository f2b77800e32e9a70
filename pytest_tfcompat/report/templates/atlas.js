// What is on view. The address after # is the only state, so every view has a link and Back works.
const PAGE = 300;
const FIELDS = ["q", "topic", "kind", "from", "to"];
const FIRST_LOSSES = 6;
const HEADINGS = { cases: "Cases", survey: "API survey", models: "Saved models" };
let surveyProblem = "";
let shown = [];

function loadSurvey() {
  if ($("survey-script")) return;
  const script = el("script", { id: "survey-script", src: "survey.js" });
  script.onload = script.onerror = () => {
    if (window.atlasSurvey) receiveSurvey(window.atlasSurvey);
    else surveyProblem = "The survey could not be loaded. Keep survey.js beside this page.";
    const view = readView();
    // The rows are drawn again, and the keyboard may have moved into them meanwhile.
    const focused = document.activeElement?.closest(".row")?.dataset.id;
    if (view.source === "survey" || view.q) navigate();
    else drawControls(view, search(view));
    if (focused && document.activeElement.closest(".row")?.dataset.id !== focused) document.querySelector(`.row[data-id="${CSS.escape(focused)}"] > summary`)?.focus();
  };
  document.head.append(script);
}

function readView() {
  const given = new URLSearchParams(location.hash.slice(1));
  const view = Object.fromEntries([...FIELDS, "case", "reader"].map((name) => [name, given.get(name) ?? ""]));
  // A + that was typed into the address arrives as a space.
  for (const end of ["from", "to"]) view[end] = view[end].replace(" ", "+");
  return { ...view, source: ["survey", "models"].find((name) => name === given.get("source") && $(`tab-${name}`)) ?? "" };
}

function go(changes, method = "pushState") {
  const view = readView();
  // The controls do not apply to the saved models, so using one leaves them.
  history[method](null, "", addressOf({ ...view, source: view.source.replace("models", ""), case: "", reader: "", ...changes }));
  render();
}

function pairOf(view) {
  const pair = [view.from, view.to].map(columnOf);
  return pair.includes(-1) ? null : pair;
}

function narrow(rows, view) {
  const pair = pairOf(view);
  if (!pair && !view.kind) return rows;
  const wanted = (change) => change && (!view.kind || change.kind === view.kind);
  if (!pair) return rows.filter(({ history }) => history.turns.some(({ from, to }) => wanted(changeBetween(history, from, to))));
  const changed = rows.filter(({ history }) => wanted(changeBetween(history, ...pair)));
  const byKind = Object.keys(atlas.kinds).flatMap((kind) => changed.filter(({ history }) => changeBetween(history, ...pair).kind === kind));
  return byKind.sort((one, other) => isApart(one, pair) - isApart(other, pair) || impactOf(one, pair) - impactOf(other, pair));
}

function summarise(found, kept, view) {
  const pair = pairOf(view);
  if (!pair) {
    if (view.from && view.to) return `The atlas has no release ${[view.from, view.to].find((name) => !pairOf({ from: name, to: name }))}.`;
    return view.from || view.to ? "Pick both releases to see what changes between them." : "";
  }
  const conclusive = (state) => state && state.outcome !== "unstable";
  const unknown = found.filter(({ history }) => !pair.every((column) => conclusive(history.states[stateAt(history, column)])));
  const byKind = (rows) => {
    const kinds = rows.map(({ history }) => changeBetween(history, ...pair).kind);
    return [...new Set(kinds)].map((kind) => `${number(kinds.filter((each) => each === kind).length)} ${atlas.kinds[kind]}`);
  };
  const [counts, apart] = [false, true].map((wanted) => byKind(kept.filter((row) => isApart(row, pair) === wanted)));
  if (!counts.length && unknown.length < found.length) {
    const others = view.kind ? narrow(found, { ...view, kind: "" }).length - kept.length : 0;
    counts.push(view.kind ? `none of this kind${others ? `, ${number(others)} of other kinds` : ""}` : "no change");
  }
  if (unknown.length) counts.push(`${number(unknown.length)} not measured on both`);
  return `${view.from} \u2192 ${view.to}: ${counts.join(", ") || "no rows"}.${apart.length ? ` ${atlas.standalone.label}: ${apart.join(", ")}.` : ""}`;
}

// Why there are no rows.
function excuse(found, view) {
  if (!sources.survey && (view.q || view.source === "survey")) return surveyProblem || "Loading the survey\u2026";
  if (view.kind && found.length) return "None of this kind.";
  const unfiltered = view.q ? Object.values(search({ q: view.q })).flat().length : 0;
  if (unfiltered) return ["Nothing matches with these filters. ", el("a", { href: addressOf({ q: view.q }) }, `Show the ${number(unfiltered)} without them`)];
  return "Nothing recorded matches. That does not mean that nothing changed.";
}

function fillSelect(id, first, options, value) {
  const all = [["", first], ...options];
  if (!all.some(([known]) => known === value)) all.push([value, value]);
  $(id).replaceChildren(...all.map(([name, label]) => new Option(label, name)));
  $(id).value = value;
}

function drawControls(view, found) {
  if ($("q").value !== view.q) $("q").value = view.q;
  const topics = new Set([...sources.cases, ...(sources.survey ?? [])].map((row) => row.topic));
  fillSelect("topic", "All topics", [...topics].filter(Boolean).map((topic) => [topic, topic]), view.topic);
  fillSelect("kind", "Changed or not", Object.entries(atlas.kinds).slice(0, 6), view.kind);
  for (const end of ["from", "to"]) fillSelect(end, "any", atlas.columns.map(({ name }) => [name, name]), view[end]);
  for (const name of Object.keys(sources).filter((each) => $(`tab-${each}`))) {
    const [tab, source] = [$(`tab-${name}`), name.replace("cases", "")];
    tab.href = addressOf({ ...view, source, case: "", reader: "" });
    tab.setAttribute("aria-current", source === view.source);
    tab.lastElementChild.textContent = name === "models" && !view.q ? "" : number(sources[name] ? narrow(found[name], view).length : atlas.surveyed);
  }
  $("reset").hidden = !FIELDS.some((name) => view[name]);
  $("reset").href = addressOf({ source: view.source });
}

// No filter hides an answer: it says which releases it is about.
function drawAnswer(view) {
  const { sure, losses, possible, isError } = ask(view.q);
  const count = sure.length + losses.length;
  const rows = [...sure, ...possible].map(({ row, pair }, index) => {
    const source = casesById.has(row.id) ? "" : "survey";
    const isOpen = view.case ? view.case === row.id : !index && sure.length > 0;
    return drawFoldedRow(row, pair?.includes(-1) ? null : pair, source, isOpen, "the step");
  });
  const lost = losses.slice(0, FIRST_LOSSES).map(drawLoss);
  const more = losses.length > FIRST_LOSSES && el("button", { type: "button" }, `Show ${number(losses.length - FIRST_LOSSES)} more`);
  if (more) more.addEventListener("click", () => more.replaceWith(...losses.slice(FIRST_LOSSES).map(drawLoss)));
  const check = ["In your project's folder, ", drawCommand("tfcompat explain FILE"), " also reads the source that the traceback names."];
  const [heading, note] =
    !isError && !sure.length ? ["Removed"]
    : count ? [`This error is known from ${count} record${count > 1 ? "s" : ""}`, sure.length > 1 && ["The likeliest comes first, but check which is like your code. ", check]]
    : possible.length ? ["Possible causes", ["These cases give such an error, but so may a mistake. ", check]]
    : ["No known cause", ["That does not rule out a change in TensorFlow. ", check]];
  $("answer").hidden = view.source === "models" || !(count || isError);
  $("answer").replaceChildren(...[el("h2", {}, heading), note && el("p", {}, note), ...rows, ...lost, more].filter(Boolean));
  return $("answer").hidden ? null : new Set([...sure, ...possible].map(({ row }) => row));
}

function drawModels(view) {
  const picked = view.source === "models" && atlas.cells.find((cell) => cell.case === view.case && cell.reader === view.reader);
  for (const output of $("models").querySelectorAll("output")) output.replaceChildren();
  for (const button of $("models").querySelectorAll("td button")) {
    const isPicked = Boolean(picked) && button.dataset.case === picked.case && button.dataset.reader === picked.reader;
    button.setAttribute("aria-pressed", isPicked);
    if (isPicked) button.closest("table").nextElementSibling.append(...drawCell(picked, (id) => addressOf({ case: id })));
  }
}

function render() {
  const view = readView();
  const pair = pairOf(view);
  if (view.source === "survey" || FIELDS.some((name) => view[name])) loadSurvey();
  const bySource = search(view);
  const answered = drawAnswer(view);
  // Words are sought in every source, and the tab only says which comes first.
  const listed = [...new Set([view.source || "cases", ...(view.q.trim() ? Object.keys(sources) : [])])];
  const found = listed.flatMap((source) => bySource[source]);
  const kept = listed.flatMap((source) => narrow(bySource[source], view).map((row) => ({ row, source })));
  // Rows that merely share the words of an error that has its answer are noise.
  const { isError, sure, losses } = ask(view.q);
  shown = isError && (sure.length || losses.length) ? [] : kept.filter(({ row }) => !answered?.has(row));

  drawControls(view, bySource);
  drawModels(view);
  $("grid").hidden = view.source === "models" || Boolean(answered && !shown.length);
  $("models").hidden = view.source !== "models";
  $("summary").textContent = view.source === "models" || (answered && !found.length) ? "" : summarise(found, kept.map(({ row }) => row), view);
  $("axis").replaceChildren(...drawAxis(pair ?? []));
  $("chart").replaceChildren(...drawChart(found, pair, pickRelease));
  $("empty").hidden = shown.length > 0 && !(view.q && !sources.survey);
  $("empty").replaceChildren(...($("empty").hidden ? [] : [excuse(found, view)].flat()));
  $("rows").replaceChildren();
  showMore();
}

function pickRelease(from, to, pressed) {
  go(pressed ? { from: "", to: "" } : { from: atlas.columns[from].name, to: atlas.columns[to].name });
  $("chart").querySelector(`[data-to="${to}"]`)?.focus();
}

function drawFoldedRow(row, pair, source, isOpen, pairName) {
  const element = drawRow(row, pair);
  element.dataset.id = row.id;
  const link = addressOf(source === "models" ? { q: row.id, case: row.id } : { source, case: row.id });
  const fill = () => element.childElementCount > 1 || element.append(drawDetail(row, pair, link, pairName));
  element.firstElementChild.addEventListener("click", () => {
    fill();
    history.replaceState(null, "", addressOf({ ...readView(), case: element.open ? "" : row.id }));
  });
  if (isOpen) fill();
  element.open = isOpen;
  return element;
}

function showMore() {
  const view = readView();
  const pair = pairOf(view);
  const start = $("rows").querySelectorAll(".row").length;
  const headingOf = ({ row, source }) => (isApart(row, pair) ? atlas.standalone.label : view.q.trim() ? HEADINGS[source] : !pair && row.topic?.replaceAll("_", " "));
  // A row that a link names comes first if it would not be on the first page.
  const linked = shown.findIndex(({ row }) => row.id === view.case);
  if (!start && linked >= PAGE) shown = [shown[linked], ...shown.filter((_, index) => index !== linked)];
  shown.slice(start, start + PAGE).forEach((entry, offset) => {
    const [heading, previous] = [headingOf(entry), shown[start + offset - 1]];
    if (heading && heading !== (previous && headingOf(previous))) $("rows").append(el("h2", { class: isApart(entry.row, pair) ? "apart" : "" }, heading));
    const element = drawFoldedRow(entry.row, pair, entry.source.replace("cases", ""), entry.row.id === view.case);
    markTerms(element.querySelector(".title"), ask(view.q).terms);
    $("rows").append(element);
  });
  const left = shown.length - start - PAGE;
  $("more").hidden = left <= 0;
  $("more").textContent = `Show more (${number(left)} left)`;
}

function navigate() {
  render();
  const view = readView();
  if (!view.case) return;
  const linked = document.querySelector(view.source === "models" ? "#models [aria-pressed=true]" : ".row[open] > summary");
  linked?.scrollIntoView({ block: view.source === "models" ? "center" : "start" });
  linked?.focus({ preventScroll: true });
  if (linked) clearOfBar(linked);
  else if (sources[view.source || "cases"]) $("summary").textContent = "The linked case is not in this view.";
}

function pickCell({ target }) {
  if (!target.matches("td button")) return;
  go({ source: "models", ...(target.ariaPressed !== "true" && target.dataset) });
  target.closest("table").nextElementSibling.scrollIntoView({ block: "nearest" });
}

function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const stops = [$("q"), ...document.querySelectorAll(".row > summary")];
  const isInText = target === $("q") && (key === "ArrowUp" || target.value.includes("\n", target.selectionEnd));
  const move = !isInText && { ArrowDown: 1, ArrowUp: -1 }[key];
  if (key === "/" && target !== $("q")) $("q").select();
  else if (move && stops.includes(target)) stops[stops.indexOf(target) + move]?.focus();
  else if (key !== "Enter" || target !== $("q") || event.shiftKey) return;
  event.preventDefault();
}

function pointAt(event) {
  const { left, width } = $("axis").getBoundingClientRect();
  const under = Math.ceil(((event.clientX - left) / width) * track(atlas.columns.length - 1));
  const onRow = event.type === "mousemove" && event.target.closest(".row > summary");
  $("axis").querySelectorAll("span").forEach((label, column) => label.classList.toggle("pointed", Boolean(onRow) && track(column) === under));
}

function setTheme(theme) {
  if (theme) document.documentElement.dataset.theme = theme;
  const dark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  $("theme").textContent = dark ? "Light" : "Dark";
}

// Browsers may refuse storage, and the page works without it.
function storedTheme(theme) {
  try {
    if (theme) localStorage.setItem("tfcompat-theme", theme);
    return localStorage.getItem("tfcompat-theme");
  } catch {
    return theme;
  }
}

document.documentElement.style.setProperty("--columns", track(atlas.columns.length - 1));
onTyping($("q"), (q, method) => go({ q: q.slice(-MOST_PASTED) }, method));
$("q").form.addEventListener("submit", (event) => event.preventDefault());
for (const name of FIELDS.slice(1)) $(name).addEventListener("change", () => go({ [name]: $(name).value }));
$("models").addEventListener("click", pickCell);
$("more").addEventListener("click", showMore);
$("theme").addEventListener("click", () => setTheme(storedTheme($("theme").textContent.toLowerCase())));
for (const type of ["mousemove", "mouseleave"]) $("rows").addEventListener(type, pointAt);
document.addEventListener("keydown", onKey);
window.addEventListener("hashchange", navigate);
setTheme(storedTheme());
navigate();
