// Reads an error as people paste it, as records/pasted.py does. The patterns are its own, from report/error_data.py.
const MOST_PASTED = 100_000;
const wordsOf = (text) => text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];
const lastPart = (name) => name.split(".").at(-1);
const parentOf = (name) => name.split(".").slice(0, -1).join(".");
const everyMatch = (pattern) => new RegExp(pattern, `${pattern.flags}g`);

// `usual` has the public names that a name without its module may stand for.
function compileRules(rules, usual = {}) {
  const compile = ([source, flags]) => new RegExp(source, flags);
  return {
    ...rules,
    ...Object.fromEntries(Object.entries(rules.patterns).map(([name, pattern]) => [name, compile(pattern)])),
    ...Object.fromEntries(Object.entries(rules.tables).map(([name, rows]) => [name, rows.map(([pattern, ...rest]) => [compile(pattern), ...rest])])),
    distinctive: new Map(Object.entries(rules.distinctive)),
    usual: new Map(Object.entries(usual)),
  };
}

const isRooted = (rules, name) => rules.roots.some((root) => name.startsWith(root));
const fullName = (rules, written) => rules.spellings.reduce((name, [pattern, usual]) => name.replace(pattern, usual), written.trim());

function usualNames(rules, written) {
  const [head, ...rest] = written.replace(/_v\d$/, "").split(".");
  for (const [pattern, name] of rules.privateClasses) {
    if (pattern.test(written)) return [name];
    if (pattern.test(head)) return [[name, ...rest].join(".")];
  }
  return isRooted(rules, written) ? [written] : (rules.usual.get(head) ?? []).map((name) => [name, ...rest].join("."));
}

function guessedClass(rules, variable, attribute) {
  const words = variable.replace(/(?<=[a-z])(?=[A-Z])/g, "_").toLowerCase();
  return rules.distinctive.get(attribute) ?? rules.customary.find(([pattern]) => pattern.test(words))?.[1];
}

function cleaned(rules, text) {
  const entities = { quot: '"', "#39": "'", "#x27": "'", apos: "'", lt: "<", gt: ">", amp: "&" };
  return text
    .replace(/[\u2018\u2019]/g, "'").replace(/[\u201c\u201d]/g, '"').replaceAll("\u00a0", " ")
    .replace(/&(quot|#39|#x27|apos|lt|gt|amp);/g, (_, name) => entities[name])
    .replace(everyMatch(rules.colour), "")
    .replaceAll("\\n", "\n").replaceAll("\\t", " ").replace(/\\(['"])/g, "$1").replace(/\r\n?/g, "\n")
    .replace(everyMatch(rules.prefix), "");
}

function splitFrames(rules, text) {
  const [frames, rest] = [[], []];
  const addFrame = (file, name, source) => {
    const isFramework = rules.framework.test(file);
    frames.push({ file, name, source, isFramework, isUsers: !isFramework && !rules.machinery.test(file), place: `${file.split("/").at(-1)} ${name}` });
  };
  let indent = null;
  for (const line of text.split("\n")) {
    const header = line.length < 1000 && rules.headers.map(([pattern]) => pattern.exec(line)).find(Boolean)?.groups;
    const depth = line.length - line.trimStart().length;
    const arrow = frames.length && rules.arrow.exec(line);
    if (header) {
      addFrame(header.file.replaceAll("\\", "/"), lastPart(header.function ?? ""), "");
      indent = depth;
    } else if (arrow) frames.at(-1).source = arrow[2].trim();
    else if (indent !== null && rules.listing.test(line)) continue;
    else if (indent !== null && depth > indent && line.trim()) frames.at(-1).source = `${frames.at(-1).source} ${line.trim()}`.trim();
    else {
      if (rest.length && /^\s*\w+Error: /.test(line) && rules.call.test(rest.at(-1).slice(0, 1000))) addFrame("", "", rest.pop().trim());
      indent = null;
      rest.push(line);
    }
  }
  return [frames, rest.join("\n")];
}

function complaintsOf(rules, kind, { owner = "", name = "", names, withdrawn }) {
  if (kind === "name") return (withdrawn ? rules.withdrawnFrom : [owner]).map((module) => ({ kind, owner: "", name: fullName(rules, `${module}.${name}`.replace(/^\.+|\.+$/g, "")) }));
  if (!names) return [{ kind, name, owner: owner.replace(/^.*<locals>\.|\.?__init__$/g, "") }];
  const outer = names.replace(/(?<=: )\{[^{}]*\}/g, "").split("}")[0];
  const keys = [...outer.matchAll(/'(\w+)':/g)];
  return (keys.length ? keys : [...outer.split(/[\])]/)[0].matchAll(/'(\w+)'/g)]).map(([, key]) => ({ kind, name: key, owner }));
}

// The last first.
function complaintsIn(rules, text) {
  const found = rules.forms
    .filter(([, , sign]) => text.includes(sign))
    .flatMap(([pattern, kind]) => [...text.matchAll(everyMatch(pattern))].flatMap((match) => complaintsOf(rules, kind, match.groups).map((each) => [match.index, each])));
  return [...new Map(found.sort(([a], [b]) => b - a).map(([, each]) => [JSON.stringify(each), each])).values()].slice(0, 50);
}

function possibleReleases(rules, frames, prose) {
  const text = [...frames.filter(({ isUsers }) => !isUsers).map(({ file }) => file), ...(prose.match(/(?:Error|Exception)\b.{0,600}/g) ?? []).slice(-20)].join("\n");
  const allowed = rules.clues.filter(([clue]) => clue.test(text)).map(([, releases]) => releases);
  const possible = rules.releases.filter((name) => allowed.every((releases) => releases.includes(name)));
  return new Set(possible.length ? possible : rules.releases);
}

function readPasted(rules, given) {
  const [frames, prose] = splitFrames(rules, cleaned(rules, given.slice(-MOST_PASTED)));
  const text = prose.replace(everyMatch(rules.warning), "").split(/\s+/).join(" ").trim();
  const words = wordsOf(text);
  const places = new Map();
  words.slice(1).forEach((word, place) => {
    const pair = `${words[place]} ${word}`;
    (places.get(pair) ?? places.set(pair, []).get(pair)).push(place);
  });
  const own = frames.filter(({ isUsers }) => isUsers).slice(-12);
  const pasted = {
    frames, text, words, places,
    source: own.map((frame) => frame.source).join("\n"),
    line: own.at(-1)?.source ?? "",
    vocabulary: new Set(words),
    hasType: rules.type.test(text),
    releases: possibleReleases(rules, frames, prose),
  };
  const facts = factsOf(rules, pasted);
  const complaints = complaintsIn(rules, text).map((each) => ({ ...each, facts: about(facts, each) }));
  return { ...pasted, facts, complaints, isError: Boolean(frames.length || pasted.hasType || complaints.length) };
}
