// One search over everything: what `explain` answers, the names that were lost, and the rows that have the words.
const sources = { cases: prepare(atlas.cases, "cases"), survey: null, models: prepare(atlas.models, "models") };
const rowsById = new Map([...sources.cases, ...sources.models].map((row) => [row.id, row]));
const NO_ANSWER = { sure: [], losses: [], possible: [], namesakes: [] };
let known = null;
let asked = null;

function prepare({ rows, histories }, source) {
  const said = histories.map((history) => history.states.map((state) => state.text).join(" "));
  return rows.map((row) => {
    const titles = searchable([row.title, ...(row.steps ?? []).map((step) => step.title)].join(" "));
    const rest = [row.id, row.topic, ...(row.steps ?? []).map((step) => step.cause), row.symbols?.join(" "), said[row.history]];
    return { ...row, source, history: histories[row.history], titles, text: `${titles} ${searchable(rest.join(" "))}` };
  });
}

function receiveSurvey(survey) {
  sources.survey = prepare(survey, "survey");
  known = survey.explain && prepareExplain(survey.rules, survey.explain);
  asked = null;
}

// The columns of "2.15 to 2.22" or "Keras 3.5 to 3.10". One release alone stands for the step that leads to it.
function rangeIn(query) {
  const release = String.raw`(?:(?:keras|tensorflow|tf)[ @]*)?(\d+\.\d+)(?:\.\d+)?`;
  const [, first, last] = new RegExp(String.raw`^(?:from )?${release}(?: *(?:to|->|\u2192|-|\.\.) *${release})?$`, "i").exec(query.trim()) ?? [];
  const [from, to] = [first, last].map((series) => atlas.columns.findIndex((column) => series && column.series === series));
  if (last) return from < 0 || to < 0 ? null : [from, to];
  return from > 0 && /^[kt]/i.test(query.trim()) && atlas.columns[from - 1].axis === atlas.columns[from].axis ? [from - 1, from] : null;
}

// The plainest names come first, as in sources/survey/api.py.
const oddity = ({ name }) => [/\.(python|src|compat|raw_ops)\.|\._/.test(name), !name.startsWith("tf."), /\.(contrib|experimental)\./.test(name), name.length];
const byPlainness = (one, other) => inOrder(oddity(one), oddity(other));

// What people mean by `LSTM` or `model.save`, the likeliest first.
function everydayNames({ rules }, part) {
  const [head, ...rest] = part.split(".");
  const usual = usualNames(rules, part);
  const guessed = rest.length && guessedClass(rules, parentOf(part), lastPart(part));
  const anyCase = rest.length ? [] : ([...rules.usual].find(([name]) => name.toLowerCase() === head.toLowerCase())?.[1] ?? []);
  return guessed && !/^[A-Z]/.test(head) ? [`${guessed}.${lastPart(part)}`] : usual.length ? usual : anyCase;
}

// For a name in full, its own loss or that of the nearest module around it. For a part of one, the `losses` are an
// answer only if the user is likely to mean them. Else they are `namesakes`, such as numpy.lib.save for model.save.
function lostNames(query, terms) {
  const lossOf = (name) => lostName(known, name) ?? known.lost.get(lossKey(name, "raises", ""));
  const nearest = (name) => name && (lossOf(name) ?? nearest(parentOf(name)));
  const whole = namesIn(known.rules, query);
  const keywords = [...query.matchAll(/(\w+) ?=/g)].map(([, keyword]) => keyword);
  const lost = whole.flatMap((name) => [nearest(name), ...keywords.map((keyword) => known.lost.get(lossKey(name, "argument", keyword)))]);
  const part = /^\W*([\w.]*\w)(?:\(.*\))?\W*$/.exec(query)?.[1];
  if (lost.some(Boolean) || !part) return { names: whole, losses: [...new Set(lost.filter(Boolean))] };
  const ending = (end) => [...known.lost.values()].filter(({ name, about }) => about === "name" && `.${name.toLowerCase()}`.endsWith(`.${end.toLowerCase()}`));
  const found = ending(part);
  if (whole.length) return { names: whole, losses: found.filter(({ name }) => name.length === part.length) };
  const names = everydayNames(known, part);
  const own = names.slice(0, 1).flatMap((name) => inherited(known, parentOf(name), lastPart(name))).map(lossOf).find(Boolean);
  const all = [...new Set([own, ...(found.length ? found : ending(lastPart(part))).sort(byPlainness)].filter(Boolean))];
  const isPublic = all.length && !oddity(all[0]).slice(0, 2).includes(true) && !/^[a-z]+$/.test(lastPart(part));
  const isMeant = own || (!names.length && isPublic) || !sources.cases.some(({ text }) => terms.every((term) => text.includes(term)));
  return { names, [isMeant && (own || !names.length) ? "losses" : "namesakes"]: all };
}

function ask(query) {
  if (asked?.query === query) return asked;
  const words = rangeIn(query) ? "" : query.trim();
  const pasted = known && words && readPasted(known.rules, query);
  const isError = Boolean(pasted && pasted.isError);
  const names = pasted && !isError ? namesIn(known.rules, query) : [];
  const isCode = names.length && /^\S+$|[(=]|^\s*(from|import) /.test(words);
  const terms = termsOf(isCode ? names.join(" ") : isError ? pasted.text : words);
  asked = { query, terms, isError, names: [], ...NO_ANSWER, ...(pasted && explainError(known, pasted, sources.survey)) };
  if (pasted && !isError && !asked.sure.length) Object.assign(asked, NO_ANSWER, lostNames(query, terms));
  return asked;
}

// The survey's topics are its own, so a topic of the cases keeps its rows about their names, or in a module so called.
function topicTest(topic) {
  const symbols = new Set(sources.cases.filter((row) => row.topic === topic).flatMap((row) => row.symbols ?? []));
  const isAbout = (name) => symbols.has(name) || symbols.has(parentOf(name)) || name.includes(`.${topic}.`);
  return (row) => !topic || row.topic === topic || (row.source === "survey" && Boolean(row.symbols?.some(isAbout)));
}

// The rows of each source that the words and the topic keep: first those about the very name, then those titled so.
function search({ q, topic }) {
  const { terms, names } = ask(q);
  const [inTopic, typed] = [topicTest(topic), searchable(q.trim())];
  // A case about a whole module, such as tf.keras.optimizers.legacy, is about each of its members.
  const modules = names.map(parentOf).filter((name) => /\..*\.[a-z]\w*$/.test(name));
  const isAbout = (row) => row.symbols?.some((name) => names.includes(name) || (row.source === "cases" && modules.includes(name)));
  const matches = (row) => (terms.every((term) => row.text.includes(term)) || isAbout(row)) && inTopic(row);
  const distance = (row) => [!isAbout(row), !row.titles.includes(typed), !row.history.turns.length];
  const ranked = (rows) => rows.map((row) => [distance(row), row]).sort(([one], [other]) => inOrder(one, other)).map(([, row]) => row);
  const kept = (rows) => (terms.length ? ranked(rows.filter(matches)) : rows.filter(inTopic));
  return Object.fromEntries(Object.entries(sources).map(([source, rows]) => [source, kept(rows ?? [])]));
}
