// What changes between two columns: which rows, in which order, and the counts of every source.
const HEADINGS = { cases: "Cases", survey: "API survey", models: "Saved models" };

function pairOf(view) {
  const pair = [view.from, view.to].map(columnOf);
  return pair.includes(-1) ? null : pair;
}

// A saved file concerns an upgrade only if the first release wrote it. See `all_subjects` for the standalone topic.
function concerns(row, [from, to]) {
  if (row.writer) return row.writer === atlas.columns[from].name;
  return row.topic !== atlas.standalone.topic || atlas.columns[from].variant !== atlas.columns[to].variant;
}

// As in a report, a name that comes or goes with its module or class is not counted again.
function withoutMembers(rows, kindOf) {
  const names = rows.filter((row) => row.source === "survey" && row.topic === "names");
  const kinds = new Map(names.flatMap((row) => (row.symbols ?? []).map((name) => [name, kindOf(row)])));
  const isMember = (name, kind) => name.includes(".") && (kinds.get(parentOf(name)) === kind || isMember(parentOf(name), kind));
  return rows.filter((row) => row.source !== "survey" || !row.symbols?.every((name) => isMember(name, kindOf(row))));
}

// Different steps may have found one object under different names, such as keras.Model and tf.keras.Model.
function withoutAliases(rows, kindOf) {
  const seen = new Set();
  return rows.filter((row) => {
    const keys = (row.source === "survey" ? (row.symbols ?? []) : []).map((name) => `${kindOf(row)} ${row.id.replace(row.symbols[0], name)}`);
    const isNew = !keys.some((key) => seen.has(key));
    for (const key of isNew ? keys : []) seen.add(key);
    return isNew;
  });
}

function narrow(rows, view) {
  const pair = pairOf(view);
  if (!pair && !view.kind && !view.axis) return rows;
  const wanted = (change) => change && (!view.kind || change.kind === view.kind);
  if (!pair) return rows.filter(({ history }) => turnsOn(history, view.axis).some(({ from, to }) => wanted(changeBetween(history, from, to))));
  const kindOf = ({ history }) => changeBetween(history, ...pair).kind;
  const changed = rows.filter((row) => concerns(row, pair) && wanted(changeBetween(row.history, ...pair)));
  const kinds = Object.keys(atlas.kinds);
  const ranked = withoutAliases(withoutMembers(changed, kindOf), kindOf).map((row) => [[isApart(row, pair), impactOf(row, pair), kinds.indexOf(kindOf(row))], row]);
  return ranked.sort(([one], [other]) => inOrder(one, other)).map(([, row]) => row);
}

// A sentence for each source, whichever tab is open: the cases may be unchanged where the survey is not.
function summarise(found, kept, view) {
  const pair = pairOf(view);
  if (!pair) {
    if (view.from && view.to) return `The atlas has no release ${[view.from, view.to].find((name) => columnOf(name) < 0)}.`;
    return view.from || view.to ? "Pick both releases to see what changes between them." : "";
  }
  const byKind = (rows) => {
    const kinds = rows.map(({ history }) => changeBetween(history, ...pair).kind);
    return [...new Set(kinds)].map((kind) => `${number(kinds.filter((each) => each === kind).length)} ${atlas.kinds[kind]}`);
  };
  const isMeasured = ({ history }) => pair.every((column) => ![undefined, "unstable"].includes(history.states[stateAt(history, column)]?.outcome));
  const sentence = (source) => {
    const rows = found[source].filter((row) => concerns(row, pair));
    if (!sources[source]) return atlas.surveyed && `${HEADINGS[source]}: ${surveyProblem ? "could not be loaded" : "loading"}.`;
    if (!rows.length) return "";
    const counts = byKind(kept[source].filter((row) => !isApart(row, pair)));
    const unknown = rows.filter((row) => !isMeasured(row)).length;
    if (!counts.length && unknown < rows.length) {
      const others = view.kind ? narrow(rows, { ...view, kind: "" }).length - kept[source].length : 0;
      counts.push(view.kind ? `none of this kind${others ? `, ${number(others)} of other kinds` : ""}` : "no change");
    }
    if (unknown === rows.length || (unknown && source === "cases")) counts.push(`${number(unknown)} not measured on both`);
    return `${HEADINGS[source]}: ${counts.join(", ")}.`;
  };
  const apart = byKind(kept.survey.filter((row) => isApart(row, pair)));
  const sentences = [...Object.keys(sources).map(sentence), apart.length && `${atlas.standalone.label}: ${apart.join(", ")}.`];
  return `${nameOfPair(...pair)}. ${sentences.filter(Boolean).join(" ") || "No rows."}`;
}
