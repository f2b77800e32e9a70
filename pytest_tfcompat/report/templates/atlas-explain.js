// Looks an error up among the cases and the lost names, as questions/explain/ does in the records.
const lossKey = (name, about, argument) => `${name} ${about} ${argument}`;

function prepareExplain(rules, { cases, usual, bases, losses, shared }) {
  const lost = losses.map(([name, argument, newName, about, when, advice]) => ({ name, argument, newName, about: shared[about], when: shared[when], advice: shared[advice] }));
  return {
    rules: compileRules(rules, usual),
    cases: Object.entries(cases),
    bases: new Map(Object.entries(bases)),
    lost: new Map(lost.map((loss) => [lossKey(loss.name, loss.about, loss.argument), loss])),
  };
}

const inherited = ({ bases }, owner, member) => [owner, ...(bases.get(owner) ?? [])].map((each) => `${each}.${member}`);
const lostName = ({ lost }, name) => lost.get(lossKey(name, "name", ""));

// The names of TensorFlow, Keras or NumPy that some code writes out.
function namesIn(rules, code) {
  const imports = [...code.matchAll(/\bfrom\s+([\w.]+)\s+import\s+\(?([\w, ]+)/g)].flatMap(([, module, list]) => list.split(",").map((each) => `${module}.${each.trim().split(" ")[0]}`));
  const written = imports.length ? imports : (code.match(/(?<![\w.])[A-Za-z_]\w*(?:\.\w+)+/g) ?? []);
  return [...new Set(written.map((name) => fullName(rules, name)))].filter((name) => isRooted(rules, name));
}

function candidate(pasted, errors) {
  const possible = errors.filter(({ on }) => on.some((name) => pasted.releases.has(name)));
  const judged = possible.map((error) => ({ ...error, ...judge(pasted, error.known) })).filter(({ alike }) => alike);
  const best = judged.sort(bestFirst)[0];
  return best && (best.isHarmful || (!best.needs && best.alike === EXACT)) ? best : null;
}

// The words of the failing source stand in for what `scan` finds there.
function explainingCases({ rules, cases }, pasted) {
  const written = new Set(pasted.source.match(/\w+/g));
  const frames = new Set(pasted.frames.map(({ place }) => place));
  const found = cases.flatMap(([id, errors]) => {
    const match = candidate(pasted, errors);
    return match ? [{ ...match, row: rowsById.get(id), named: (match.known[0]["known.words"] ?? []).filter((word) => written.has(word)).length }] : [];
  });
  const measure = ({ row, alike, isFirst, places, named }) => ({
    nearness: named,
    "likeness-up-to-same": Math.min(alike, SAME),
    "traced-first-error": isFirst && frames.size > 0,
    "shared-frames": places.filter((place) => frames.has(place)).length,
    likeness: alike,
    "cases-of-its-topic": found.filter((each) => each.row.topic === row.topic).length,
    "first-error": isFirst,
    "has-a-fix": Boolean(row.steps?.some(({ fix }) => fix)),
    "reported-in-public": Boolean(row.links),
  });
  const ranks = new Map(found.map((each) => [each, rules.ranking.map((name) => measure(each)[name] ?? 0)]));
  return found.sort((one, other) => inOrder(ranks.get(other), ranks.get(one)));
}

// What the user's line wanted of a missing name, then that name; then the same where it used to be.
function spellingsOf(known, pasted, missing) {
  const name = isRooted(known.rules, missing) ? missing : namesIn(known.rules, pasted.line).find((each) => pasted.line.startsWith("from ") && lastPart(each) === missing);
  if (!name) return [];
  const line = pasted.line.replace(/^from (\S+) import \(?/, "$1.");
  const rest = new RegExp(`\\b${lastPart(name)}((?:\\.\\w+)+)`).exec(line)?.[1].split(".") ?? [""];
  const endings = rest.map((_, index) => rest.slice(0, rest.length - index).join("."));
  const places = [name, name.startsWith("keras.") ? `tf.${name}` : name.replace("tf.compat.v1.", "tf.")];
  return places.flatMap((place) => endings.map((ending) => place + ending).filter((each) => each === place || !/\.[A-Z]\w*\./.test(each)));
}

function lossFor(known, pasted, complaint) {
  const { kind, name } = complaint;
  const owners = () => ownersOf(complaint.facts);
  const called = () => namesIn(known.rules, pasted.line).filter((each) => !complaint.owner || !pasted.line.includes(lastPart(complaint.owner)) || lastPart(each) === lastPart(complaint.owner));
  const callees = () => [...called(), ...owners().flatMap((each) => (known.bases.has(parentOf(each)) ? inherited(known, parentOf(each), lastPart(each)) : [each]))];
  const keys = {
    name: () => spellingsOf(known, pasted, name).map((each) => lossKey(each, "name", "")),
    attribute: () => owners().flatMap((owner) => inherited(known, owner, name)).map((each) => lossKey(each, "name", "")),
    keyword: () => callees().map((each) => lossKey(each, "argument", name)),
    required: () => callees().map((each) => lossKey(each, "required", name)),
  }[kind]?.();
  const isPossible = ({ when: [, first, last] }) => atlas.columns.slice(columnOf(first), columnOf(last) + 1).some((column) => pasted.releases.has(column.name));
  return keys?.map((key) => known.lost.get(key)).find((loss) => loss && isPossible(loss));
}

// A name that old releases lack: the code was written for a later one.
function addedRow(pasted, { kind, name }, rows) {
  const lacked = ({ history }) => turnsOn(history, "").find(({ from, to }) => changeBetween(history, from, to).kind === "added" && atlas.columns.slice(0, to).some((column) => pasted.releases.has(column.name)));
  const row = kind === "name" && rows.find((each) => each.topic === "names" && each.symbols?.includes(name) && lacked(each));
  return row && { row, pair: [lacked(row).from, lacked(row).to] };
}

// `sure` and `possible` are rows, each with the pair of columns that brought the error.
function explainError(known, pasted, surveyRows) {
  const cases = explainingCases(known, pasted).map((each) => ({ ...each, pair: each.pair?.map(columnOf) }));
  const losses = [...new Set(pasted.complaints.map((complaint) => lossFor(known, pasted, complaint)).filter(Boolean))];
  // `scan` finds a case at the very name or keyword that the error complains of, if the survey knows whose that is.
  const isShown = ({ row, isListed }) => isListed && losses.some(({ name }) => row.symbols?.includes(name));
  const sure = cases.filter((each) => !each.needs || isShown(each));
  const brought = sure.filter(({ isHarmful }) => isHarmful);
  if (brought.length || losses.length) return { sure: brought, losses, possible: [] };
  sure.push(...pasted.complaints.map((complaint) => addedRow(pasted, complaint, surveyRows)).filter(Boolean));
  const possible = cases.filter(({ alike, isListed, named }) => alike >= SAME || isListed || named);
  return { sure, losses, possible: sure.length || pasted.facts.holds("foreign") ? [] : possible };
}
