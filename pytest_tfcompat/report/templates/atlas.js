// What is on view. The address after # is the only state, so every view has a link and Back works.
const PAGE = 300;
const FIELDS = ["q", "topic", "kind", "from", "to"];
let surveyProblem = false;
let shown = [];

function loadSurvey() {
  if ($("survey-script") || surveyProblem) return;
  const script = el("script", { id: "survey-script", src: "survey.js" });
  script.onload = script.onerror = () => {
    if (window.atlasSurvey) receiveSurvey(window.atlasSurvey);
    else surveyProblem = true;
    if (surveyProblem) script.remove();
    const view = readView();
    // The rows are drawn again, and the keyboard may have moved into them meanwhile.
    const focused = document.activeElement?.closest(".row")?.dataset.id;
    if (view.source === "survey" || view.q || pairOf(view)) navigate();
    else drawControls(view, narrowed(search(view), view));
    $("problem").hidden = !surveyProblem;
    if (focused && document.activeElement?.closest(".row")?.dataset.id !== focused) document.querySelector(`.row[data-id="${CSS.escape(focused)}"] > summary`)?.focus();
  };
  document.head.append(script);
}

function readView() {
  const given = new URLSearchParams(location.hash.slice(1));
  const view = Object.fromEntries([...FIELDS, "axis", "case", "reader"].map((name) => [name, given.get(name) ?? ""]));
  // A + that was typed into the address arrives as a space.
  for (const end of ["from", "to"]) view[end] = view[end].replace(" ", "+");
  const range = rangeIn(view.q);
  if (range) [view.from, view.to] = range.map((column) => atlas.columns[column].name);
  const column = atlas.columns[columnOf(view.to || view.from)] ?? atlas.columns.find((each) => each.axis === view.axis);
  return { ...view, axis: column?.axis ?? "", source: ["survey", "models"].find((name) => name === given.get("source") && $(`tab-${name}`)) ?? "" };
}

function go(changes, method = "pushState") {
  const view = readView();
  // Of the controls, only From and To apply to the saved models, so using another leaves them.
  const isMove = "from" in changes || "to" in changes;
  const source = isMove && !("axis" in changes) ? view.source : view.source.replace("models", "");
  // Releases that were typed hold only as long as the words do.
  const typed = rangeIn(view.q) && (isMove ? { q: "" } : "q" in changes && { from: "", to: "", axis: "" });
  history[method](null, "", addressOf({ ...view, source, case: "", reader: "", ...typed, ...changes }));
  tryAgain(render);
}

// Each thing that the user does is another try for a survey that did not load.
function tryAgain(draw) {
  surveyProblem = false;
  draw();
}

const narrowed = (found, view) => Object.fromEntries(Object.entries(found).map(([source, rows]) => [source, narrow(rows, view)]));

// Why there are no rows.
function excuse(found, view) {
  if (!sources.survey && (view.q || view.source === "survey" || pairOf(view))) return surveyProblem ? "Nothing in the cases." : "Loading the survey\u2026";
  if (view.kind && found.length) return "None of this kind.";
  const unfiltered = ask(view.q).terms.length ? Object.values(search({ q: view.q })).flat().length : 0;
  if (unfiltered) return ["Nothing matches with these filters. ", el("a", { href: addressOf({ q: view.q }) }, `Show the ${number(unfiltered)} without them`)];
  return "Nothing recorded matches. That does not mean that nothing changed.";
}

function fillSelect(id, first, options, value) {
  const all = [["", first], ...options];
  if (!all.some(([known]) => known === value)) all.push([value, value]);
  $(id).replaceChildren(...all.map(([name, label]) => new Option(label, name)));
  $(id).value = value;
}

// Each tab counts its rows among those that are `listed`.
function drawControls(view, listed) {
  if ($("q").value !== view.q) $("q").value = view.q;
  const topics = new Set([...sources.cases, ...(sources.survey ?? [])].map((row) => row.topic));
  fillSelect("topic", "All topics", [...topics].filter(Boolean).map((topic) => [topic, topic]), view.topic);
  fillSelect("kind", "Changed or not", Object.entries(atlas.kinds).slice(0, 6), view.kind);
  for (const end of ["from", "to"]) fillSelect(end, "any", visibleColumns().map((column) => [atlas.columns[column].name, labelOf(column)]), view[end]);
  $("along").value = view.axis;
  for (const name of Object.keys(sources).filter((each) => $(`tab-${each}`))) {
    const [tab, source] = [$(`tab-${name}`), name.replace("cases", "")];
    tab.href = addressOf({ ...view, source, case: "", reader: "" });
    tab.setAttribute("aria-current", source === view.source);
    tab.lastElementChild.textContent = name === "models" && !view.q ? "" : number(sources[name] ? listed[name].length : atlas.surveyed);
  }
  $("reset").hidden = !FIELDS.some((name) => view[name]);
  $("reset").href = addressOf({ source: view.source, axis: view.axis });
}

// No filter hides an answer: it says which releases it is about.
function drawAnswer(view) {
  const { sure, losses, possible, namesakes, isError } = ask(view.q);
  const count = sure.length + losses.length;
  const rows = [...sure, ...possible].map(({ row, pair }, index) => {
    const isOpen = view.case ? view.case === row.id : !index && sure.length > 0;
    const cell = atlas.cells.find((each) => each.case === row.id && each.reader === atlas.columns[pair?.[1]]?.name);
    return cell ? el("div", { class: "loss" }, drawCell(cell)) : drawFoldedRow(row, pair?.includes(-1) ? null : pair, isOpen, "the step");
  });
  $("namesakes").hidden = view.source === "models" || !namesakes.length;
  $("namesakes").replaceChildren(el("summary", {}, `Other names like it that were removed (${number(namesakes.length)})`), ...drawLosses(namesakes));
  const check = ["In your project's folder, ", drawCommand("tfcompat explain FILE"), " also reads the source that the traceback names."];
  const [heading, note] =
    !isError && !sure.length ? [losses[0]?.about === "raises" ? "No longer works" : "Removed"]
    : count ? [`This error is known from ${count} record${count > 1 ? "s" : ""}`, sure.length > 1 && ["The likeliest comes first, but check which is like your code. ", check]]
    : possible.length ? ["Possible causes", ["These cases give such an error, but so may a mistake. ", check]]
    : ["No known cause", ["That does not rule out a change in TensorFlow. ", check]];
  $("answer").hidden = view.source === "models" || !(count || isError);
  $("answer").replaceChildren(...[el("h2", {}, heading), note && el("p", {}, note), ...rows, ...drawLosses(losses)].filter(Boolean));
  return $("answer").hidden ? null : new Set([...sure, ...possible].map(({ row }) => row));
}

function render() {
  const view = readView();
  const pair = pairOf(view);
  axis = view.axis;
  document.documentElement.style.setProperty("--columns", Math.max(0, ...visibleColumns().map(track)));
  if (view.source === "survey" || FIELDS.some((name) => view[name])) loadSurvey();
  const found = search(view);
  const answered = drawAnswer(view);
  const { isError, sure, losses, terms } = ask(view.q);
  // Rows that merely share the words of an error that has its answer are noise.
  const isSettled = isError && (sure.length || losses.length);
  const kept = narrowed(isSettled ? { cases: [], survey: [], models: [] } : found, view);
  // Words and upgrades are sought in every source, and the tab only says which comes first.
  const tab = view.source || "cases";
  const listed = [...new Set([tab, ...(terms.length || pair ? Object.keys(sources) : [])])];
  shown = listed.flatMap((source) => kept[source]).filter((row) => !answered?.has(row));

  const inAnswer = (source) => [...[...(answered ?? [])].filter((row) => row.source === source), ...(source === "survey" && !kept.survey.length ? losses : [])];
  drawControls(view, Object.fromEntries(Object.keys(sources).map((source) => [source, [...new Set([...kept[source], ...inAnswer(source)])]])));
  drawModels(view);
  $("grid").hidden = view.source === "models" || Boolean(answered && !shown.length);
  $("models").hidden = view.source !== "models";
  $("problem").hidden = !surveyProblem;
  $("summary").textContent = answered && (isSettled || !shown.length) ? "" : summarise(found, kept, view);
  $("axis").replaceChildren(...drawAxis(pair ?? []));
  $("chart").replaceChildren(...drawChart((terms.length ? listed : [tab]).flatMap((source) => found[source]), pair, pickRelease));
  $("empty").hidden = shown.length > 0 && !(view.q && !sources.survey && !surveyProblem);
  $("empty").replaceChildren(...($("empty").hidden ? [] : [excuse(listed.flatMap((source) => found[source]), view)].flat()));
  $("rows").replaceChildren();
  showMore();
}

function pickRelease(from, to, pressed) {
  go(pressed ? { from: "", to: "" } : { from: atlas.columns[from].name, to: atlas.columns[to].name });
  $("chart").querySelector(`[data-to="${to}"]`)?.focus();
}

function drawFoldedRow(row, pair, isOpen, pairName) {
  const element = drawRow(row, pair);
  const source = row.source.replace("cases", "");
  const link = addressOf(source === "models" ? { q: row.id, case: row.id } : { source, axis, case: row.id });
  const fill = () => element.childElementCount > 1 || element.append(drawDetail(row, pair, link, pairName));
  element.firstElementChild.addEventListener("click", () => {
    fill();
    history.replaceState(null, "", addressOf({ ...readView(), case: element.open ? "" : row.id }));
  });
  if (isOpen) fill();
  element.open = isOpen;
  return element;
}

// Returns the first row that it adds.
function showMore() {
  const view = readView();
  const pair = pairOf(view);
  const start = $("rows").querySelectorAll(".row").length;
  const headingOf = (row) => (isApart(row, pair) ? atlas.standalone.label : view.q.trim() || pair ? HEADINGS[row.source] : row.topic?.replaceAll("_", " "));
  // A row that a link names comes first if it would not be on the first page.
  const linked = shown.findIndex((row) => row.id === view.case);
  if (!start && linked >= PAGE) shown = [shown[linked], ...shown.filter((_, index) => index !== linked)];
  shown.slice(start, start + PAGE).forEach((row, offset) => {
    const [heading, previous] = [headingOf(row), shown[start + offset - 1]];
    if (heading && heading !== (previous && headingOf(previous))) $("rows").append(el("h2", { class: isApart(row, pair) ? "apart" : "" }, heading));
    const element = drawFoldedRow(row, pair, row.id === view.case);
    markTerms(element.querySelector(".title"), ask(view.q).terms);
    $("rows").append(element);
  });
  const left = shown.length - start - PAGE;
  $("more").hidden = left <= 0;
  $("more").textContent = `Show more (${number(left)} left)`;
  return $("rows").querySelectorAll(".row > summary")[start];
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
  const under = Math.ceil(((event.clientX - left) / width) * track(visibleColumns().at(-1)));
  const onRow = event.type === "mousemove" && event.target.closest(".row > summary");
  $("axis").querySelectorAll("span").forEach((label) => label.classList.toggle("pointed", Boolean(onRow) && parseInt(label.style.gridColumn) === under));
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

onTyping($("q"), (q, method) => go({ q: q.slice(-MOST_PASTED) }, method));
$("q").form.addEventListener("submit", (event) => event.preventDefault());
for (const name of FIELDS.slice(1)) $(name).addEventListener("change", () => go({ [name]: $(name).value }));
$("models").addEventListener("click", pickCell);
$("along").addEventListener("change", () => go({ axis: $("along").value, from: "", to: "" }));
$("more").addEventListener("click", () => showMore().focus());
$("retry").addEventListener("click", () => tryAgain(navigate));
$("theme").addEventListener("click", () => setTheme(storedTheme($("theme").textContent.toLowerCase())));
for (const type of ["mousemove", "mouseleave"]) $("rows").addEventListener(type, pointAt);
document.addEventListener("keydown", onKey);
window.addEventListener("hashchange", () => tryAgain(navigate));
setTheme(storedTheme());
navigate();
