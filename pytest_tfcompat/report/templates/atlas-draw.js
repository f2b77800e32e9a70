// Turns the atlas's data into elements. Text only ever goes in as text.
const atlas = JSON.parse(document.getElementById("data").textContent);
const HARMFUL = ["broken", "value-changed", "removed"];
const GLYPHS = { error: "\u00d7", crash: "\u00d7", timeout: "\u00d7", absent: "\u2013", unstable: "?" };

// One axis is on view: that of TensorFlow's releases, which has no name, or that of Keras 3's.
let axis = "";
const onAxis = (column) => atlas.columns[column].axis === axis;
const visibleColumns = () => [...atlas.columns.keys()].filter(onAxis);
const turnsOn = (history, name) => history.turns.filter(({ to }) => atlas.columns[to].axis === name);
const track = (column) => atlas.columns[column].track;
const labelOf = (column) => atlas.columns[column].label;
const plainColumn = (column) => (atlas.columns[column].axis ? column : columnOf(atlas.columns[column].name.split("+")[0]));
const columnOf = (series) => atlas.columns.findIndex(({ name }) => name === series);

// No one release of TensorFlow takes every Keras, so some steps along that axis move both.
function nameOfPair(from, to, joint = "\u2192") {
  const [old, now] = [from, to].map((column) => atlas.columns[column].name.split("+")[0]);
  const aside = old === now ? ` on TensorFlow ${old}` : `, and with it TensorFlow ${old} ${joint} ${now}`;
  return `${labelOf(from)} ${joint} ${labelOf(to)}${atlas.columns[to].axis ? aside : ""}`;
}

function prose(text) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? el("code", {}, part) : part));
}

function stateAt(history, column) {
  return history.cells[column] === "." ? -1 : history.cells.charCodeAt(column) - 48;
}

function changeBetween(history, from, to) {
  return history.changes[`${stateAt(history, from)},${stateAt(history, to)}`];
}

// Whether, for this pair, the row concerns only code that keeps `import keras`.
function isApart(row, pair) {
  return Boolean(row.standalone && pair && atlas.columns[pair[1]].kerasPartsFrom.includes(pair[0]));
}

// The explained steps that a pair of columns takes or undoes; with no pair, all of them.
function stepsOf(row, pair) {
  if (isApart(row, pair)) return [{ advice: atlas.standalone.advice }];
  const between = (row.steps ?? []).filter(({ taken }) => !pair || !taken || taken[pair[0]] !== taken[pair[1]]);
  return between.map((step) => (pair && step.taken?.[pair[0]] === "1" ? { ...step, title: `Undone: ${step.title}`, fix: null, noFix: "" } : step));
}

// As in Change.impact: 0 is the worst.
function impactOf(row, pair) {
  const suited = atlas.impactsOf[changeBetween(row.history, ...pair).kind] ?? ["cosmetic"];
  const stated = stepsOf(row, pair).map(({ impact }) => (suited.includes(impact) ? impact : suited[0]));
  return atlas.impacts.findIndex((impact) => (stated.length ? stated.includes(impact) : impact === suited[0]));
}

function drawRun(state, attributes = {}) {
  if (!state) return el("b", { ...attributes, class: "run unmeasured" });
  const isValue = state.outcome === "value";
  const shade = isValue && state.rank ? (state.rank % 2 ? "odd" : "even") : "";
  const glyph = isValue ? String.fromCharCode(65 + (state.rank % 26)) : GLYPHS[state.outcome];
  return el("b", { ...attributes, class: `run ${state.outcome} ${shade}` }, glyph);
}

function runsOf(history) {
  const runs = [];
  visibleColumns().forEach((column) => {
    const state = history.states[stateAt(history, column)];
    const last = runs.at(-1);
    if (last && last.state?.like === state?.like && track(last.to) + 1 === track(column)) last.to = column;
    else runs.push({ state, from: column, to: column });
  });
  return runs;
}

function drawStrip(history, picked) {
  const runs = runsOf(history).map(({ state, from, to }) => {
    const range = [...new Set([from, to])].map(labelOf).join(" to ");
    const title = `${range}: ${state ? state.text.slice(0, 200) : "not measured"}`;
    return drawRun(state, { title, style: `grid-column: ${track(from)} / ${track(to) + 1}` });
  });
  const frames = picked.filter(onAxis).map((column) => el("i", { class: "pick", style: `grid-column: ${track(column)}` }));
  const label = runs.map((run) => run.title.slice(0, 60)).join("; ");
  return el("span", { class: "strip", role: "img", "aria-label": label }, runs, frames);
}

function drawBadge(kind) {
  return el("span", { class: `badge ${kind}` }, atlas.kinds[kind]);
}

function drawRow(row, pair) {
  const change = pair && changeBetween(row.history, ...pair);
  const steps = pair ? stepsOf(row, pair) : [];
  const leading = change && (steps.find(({ impact }) => impact === atlas.impacts[impactOf(row, pair)]) ?? steps.at(-1))?.title;
  const words = leading ? leading + (steps.length > 1 ? ` (1 of ${steps.length} steps)` : "") : row.title;
  const title = el("span", { class: "title" }, change && drawBadge(change.kind), prose(words));
  return el("details", { class: "row", "data-id": row.id }, el("summary", { class: "line" }, title, drawStrip(row.history, pair ?? [])));
}

function drawSides(history, from, to) {
  const change = changeBetween(history, from, to);
  return [from, to].map((column, index) => {
    const spans = change.sides?.[index] ?? [[history.states[stateAt(history, column)].text, false]];
    const style = index ? (change.kind === "broken" ? "failing" : "after") : "";
    const text = spans.map(([part, marked]) => (marked ? el("mark", {}, part) : part));
    return el("samp", { class: `side ${style}` }, el("span", { class: "soft" }, `${labelOf(column)}  `), text);
  });
}

// A script comes in parts, between which the helper goes.
function drawScript(name, parts) {
  const code = parts?.join(atlas.helper);
  return code && el("div", { class: "script" }, el("details", {}, el("summary", {}, name), foldHelper(el("pre", {}, code), atlas.helper)), copyButton(name, code));
}

function drawDetail(row, pair, link, pairName = "your upgrade") {
  const { history } = row;
  const turnsShown = turnsOn(history, pair ? atlas.columns[pair[1]].axis : axis);
  const list = (items, attributes = {}) => items?.length && el("ul", attributes, items.map((item) => el("li", {}, item)));
  const picked = pair && changeBetween(history, ...pair);
  const within = ({ from, to }) => !pair || (from >= Math.min(...pair.map(plainColumn)) && to <= Math.max(...pair.map(plainColumn)));
  const turns = turnsShown.filter(within).map(({ from, to, exact }) => {
    const { kind } = changeBetween(history, from, to);
    const when = exact ? `in ${labelOf(to)}` : `from ${nameOfPair(from, to, "to")}`;
    return [drawBadge(kind), ` ${when}`];
  });
  const states = history.states.map((state) => [
    drawRun(state),
    el("span", {}, state.on),
    el("samp", { class: "side" }, state.text),
  ]);
  const steps = stepsOf(row, pair).map(({ when, title, cause, advice, fix, noFix }) => [
    when && el("b", {}, prose(`${when}: ${title}`)),
    cause && el("p", {}, prose(cause)),
    fix && el("p", {}, "Fix: ", prose(fix.advice ?? ""), " ", el("span", { class: "proof" }, fix.proof)),
    fix && drawScript("The fixed script", fix.code),
    advice && el("p", {}, "Instead: ", prose(advice)),
    noFix && el("p", {}, "No fix: ", prose(noFix)),
  ]);
  const latest = turnsShown.findLast(({ from, to }) => changeBetween(history, from, to).sides);
  const facts = {
    id: [el("code", { class: "id" }, row.id), " ", el("a", { href: link }, "Link")],
    [pairName]: picked && drawSides(history, ...pair),
    changes: list(turns) || (!pair && "None between the releases measured."),
    difference: !picked && latest && drawSides(history, latest.from, latest.to),
    why: list(steps),
    results: list(states, { class: "states" }) || "Not measured on any release.",
    symbols: row.symbols?.flatMap((symbol) => [el("code", {}, symbol), " "]),
    "try it": drawScript("Reproducer", row.code),
    sources: list(row.links?.map((href) => el("a", { href, rel: "noreferrer" }, href))),
  };
  const pairs = Object.entries(facts).filter(([, content]) => content);
  const items = pairs.flatMap(([name, content]) => [el("dt", {}, name), el("dd", {}, content)]);
  return el("div", { class: "detail" }, el("dl", { class: "facts" }, items));
}

function drawCommand(command) {
  return el("span", { class: "command" }, el("code", {}, command), " ", copyButton(command, command));
}

function drawLoss({ name, argument, about, newName, advice, when: [had, lost, last] }) {
  const what = { argument: `: argument ${argument}`, required: `: required argument ${argument}` }[about] ?? "";
  const [since, before] = { required: ["Required from", "optional"], raises: ["Fails from", "worked"] }[about] ?? ["Removed in", "there"];
  const isBack = last !== atlas.columns.findLast((column) => !column.variant && !column.axis).name;
  const when = `${since} ${lost} (last ${before} in ${had})${isBack ? `, and as before after ${last}` : ""}. `;
  const instead = newName && ["Use ", drawCommand(newName), " "];
  const title = el("span", { class: "title" }, drawBadge(before === "there" ? "removed" : "broken"), el("b", {}, name + what));
  return el("div", { class: "loss", "data-name": name, tabindex: -1 }, title, el("p", {}, when, instead, prose(advice)));
}

// The first few, and a button for the rest.
function drawLosses(losses, first = 6) {
  const more = losses.length > first && el("button", { type: "button" }, `Show ${number(losses.length - first)} more`);
  const showRest = () => {
    const rest = losses.slice(first).map(drawLoss);
    more.replaceWith(...rest);
    rest[0].focus();
  };
  if (more) more.addEventListener("click", showRest);
  return [...losses.slice(0, first).map(drawLoss), more].filter(Boolean);
}

function drawAxis(picked) {
  const labels = visibleColumns().map((index) => {
    const column = atlas.columns[index];
    const classes = [picked.includes(index) && "picked", (axis || (column.minor % 5 === 0 && atlas.columns[index + 1]?.minor !== 0)) && "round"];
    const attributes = { title: column.about, class: classes.filter(Boolean).join(" "), style: `grid-column: ${track(index)}` };
    return el("span", attributes, column.minor);
  });
  const bands = [...new Set(visibleColumns().map((column) => atlas.columns[column].band))].map((band) => {
    const [first, last] = ["findIndex", "findLastIndex"].map((find) => atlas.columns[find]((column) => column.band === band));
    return el("b", { style: `grid-column: ${track(first)} / ${track(last) + 1}` }, band);
  });
  return [...labels, ...bands];
}

// A change counts at the first release measured to have it.
function drawChart(rows, pair, onPick) {
  const bars = new Map();
  for (const { history } of rows) {
    for (const { from, to } of turnsOn(history, axis)) {
      const { kind } = changeBetween(history, from, to);
      if (!HARMFUL.includes(kind)) continue;
      if (!bars.has(to)) bars.set(to, { from, total: 0, kinds: {} });
      const bar = bars.get(to);
      bar.from = Math.max(bar.from, from);
      bar.total += 1;
      bar.kinds[kind] = (bar.kinds[kind] ?? 0) + 1;
    }
  }
  const most = Math.max(...[...bars.values()].map((bar) => bar.total));
  return [...bars].sort(([a], [b]) => a - b).map(([to, { from, total, kinds }]) => {
    const present = HARMFUL.filter((kind) => kinds[kind]);
    const counts = present.map((kind) => `${number(kinds[kind])} ${atlas.kinds[kind]}`).join(", ");
    const title = `${nameOfPair(from, to, "to")}: ${counts}`;
    const pressed = pair?.[0] === from && pair?.[1] === to;
    const button = el(
      "button",
      { type: "button", title, "aria-label": title, "aria-pressed": pressed, "data-to": to, style: `grid-column: ${track(to)}` },
      el("span", {}, total < 1000 ? total : `${Math.round(total / 1000)}k`),
      present.reverse().map((kind) => el("i", { class: kind, style: `--share: ${kinds[kind] / most}` })),
    );
    button.addEventListener("click", () => onPick(from, to, pressed));
    return button;
  });
}
