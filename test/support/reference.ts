/**
 * The rules, written as plainly as possible: the view is a list, and every question is answered by
 * walking it. It reads OpenAI Chat messages and shares no code with the engine.
 */
import { countWords } from "./chat";

const sum = (items) => items.reduce((total, item) => total + item.tokens, 0);
const textOf = (message) =>
  [
    message.content ?? "",
    ...(message.tool_calls ?? []).map((call) => call.function.arguments),
  ].join(" ");

/** Gives each result the nearest earlier unanswered call of its id, and that call's author. */
function pair(messages, isShared) {
  const open = [];
  return messages.map((message, index) => {
    const author =
      message.role === "assistant" ? (isShared ? (message.name ?? "main") : "main") : undefined;
    const calls = (message.tool_calls ?? []).map(({ id, function: { name, arguments: args } }) => ({
      id,
      tool: name,
      args,
      index,
      author,
    }));
    open.unshift(...calls);
    const at =
      message.role === "tool" ? open.findIndex(({ id }) => id === message.tool_call_id) : -1;
    const [call] = at < 0 ? [] : open.splice(at, 1);
    return { ...message, index, calls, call, author: author ?? call?.author };
  });
}

/** The views of `agent`, one for each position in `callsAt`: the number of messages before a call. */
export function referenceViews(messages, agent, callsAt, settings, isShared) {
  const { window, reserve, strategy, rolling, trim, protect, others } = settings;
  const budget = window - Math.round(reserve < 1 ? reserve * window : reserve);
  const mark = (share) => Math.round(share * budget * 1e6) / 1e6;
  const paired = pair(messages, isShared);
  const admitted = [];
  let units = [];
  let question;

  const items = (of = units) => of.flatMap((unit) => unit.items);
  const talk = (of = units) => of.filter((unit) => unit.role !== "system");
  const lead = (of) => (talk(of)[0]?.role === "assistant" ? [{ name: "opening", tokens: 1 }] : []);
  const size = (of = units) => sum(items(of)) + sum(lead(of));

  function addUnit(item, role, step, typed = false) {
    const unit = {
      role,
      items: [item],
      step,
      question: typed || role === "system" ? undefined : question,
    };
    units.push(unit);
    if (typed) question = unit;
  }

  function admit(message, step) {
    const { role, index, author, call, calls, content } = message;
    const isForeign = author !== undefined && author !== agent;
    if (
      isForeign &&
      (others === "none" || (others === "text" && !(role === "assistant" && content)))
    )
      return;
    const item = {
      name: index,
      message,
      step,
      text: textOf(message),
      tokens: countWords(textOf(message)),
      body: role === "tool" ? countWords(content) : 0,
    };
    const home = units.find((unit) => unit.step === step && unit.items[0].name === call?.index);
    const joins = home && (!isForeign || home === talk().at(-1));
    if (isForeign && role === "assistant") {
      const said = [
        content && `${author}: ${content}`,
        ...(others === "all"
          ? calls.map(({ tool, args }) => `${author} called ${tool} with ${args}`)
          : []),
      ];
      item.text = said.filter(Boolean).join(" ");
      item.tokens = countWords(item.text);
    } else if (isForeign) item.tokens += countWords(`${author} got from ${call.tool}:`);
    else if (role === "tool" && !joins)
      item.tokens += countWords(`Result of ${call?.tool ?? "a tool call"}:`);

    admitted.push(item);
    if (joins) home.items.push(item);
    else addUnit(item, isForeign || role === "tool" ? "user" : role, step, role === "user");
  }

  function isProtected(item) {
    if (!item.message) return false;
    const first = admitted.find(({ message }) => message.role === "user");
    if (item.message.role === "system" || (strategy === "first-and-recent" && item === first))
      return true;
    return protect.some(({ role, tool, matching, message, latest = Infinity }) =>
      admitted
        .filter((other) => !role || other.message.role === role)
        .filter((other) => !tool || other.message.call?.tool === tool)
        .filter((other) => !matching || other.text.includes(matching))
        .filter((other) => !message || other.name + 1 === message)
        .slice(-latest)
        .includes(item),
    );
  }

  function repair(step) {
    for (const unit of units.filter((unit) => unit.step === step && unit.role === "assistant")) {
      const unanswered = unit.items[0].message.calls.filter(
        (call) => !unit.items.some((item) => item.message?.call === call),
      );
      unit.items.push(...unanswered.map(() => ({ name: "missing-result", tokens: 7 })));
    }
    const last = talk().at(-1);
    if (!last) addUnit({ name: "opening", tokens: 1 }, "user", step);
    else if (last.role === "assistant" && last.items.length === 1)
      addUnit({ name: "continuation", tokens: 1 }, "user", step);
  }

  function resize(item, body, state) {
    Object.assign(item, { tokens: item.tokens - item.body + body, body, state });
  }

  function cap(step) {
    const limit = settings.maxResultTokens ?? Math.max(Math.floor(budget / 4), 16);
    for (const item of items()) {
      if (limit && item.step === step && item.body > limit && !isProtected(item))
        resize(item, limit, "cap");
    }
  }

  function trimResults(step) {
    if (!trim || size() <= mark(trim.above)) return;
    const placeholder = countWords(trim.placeholder);
    const ruleOf = (item) => trim.tools[item.message.call?.tool] ?? trim;
    const candidates = items().filter((item) => item.body > placeholder && !isProtected(item));
    for (const rule of [trim, ...Object.values(trim.tools)].filter(Boolean)) {
      const { afterCycles = trim.afterCycles, batch = 1 } = rule;
      const due = candidates.filter(
        (item) => ruleOf(item) === rule && step - item.step >= afterCycles,
      );
      if (!due.some((item) => step - item.step - afterCycles + 1 >= batch)) continue;
      for (const item of due) resize(item, placeholder, "trim");
    }
  }

  function roll(step) {
    if (size() < mark(rolling.high)) return;
    const holds = (unit) =>
      unit.step === step ||
      unit === talk().at(-1) ||
      unit === question ||
      unit.items.some(isProtected);
    const stays = (unit) =>
      holds(unit) || units.some((other) => other.question === unit && holds(other));
    const stages = [units];
    for (const unit of units.filter((unit) => !stays(unit))) {
      const before = stages.at(-1);
      if (before.some((other) => other.question === unit)) continue;
      const after = before.filter((other) => other !== unit);
      const isSpent =
        unit.question &&
        !stays(unit.question) &&
        !after.some((other) => other.question === unit.question);
      stages.push(isSpent ? after.filter((other) => other !== unit.question) : after);
    }
    const low = stages.find((stage) => size(stage) <= mark(rolling.low));
    if (!low && size(stages.at(-1)) > window) return;
    units = low ?? stages.find((stage) => size(stage) < mark(rolling.high)) ?? stages.at(-1);
  }

  return callsAt.map((position, step) => {
    for (const message of paired.slice(callsAt[step - 1] ?? 0, position)) admit(message, step);
    repair(step);
    if (strategy !== "full") for (const rule of [cap, trimResults, roll]) rule(step);
    const at = units.findIndex((unit) => unit.role !== "system");
    const view = [...items(units.slice(0, at)), ...lead(units), ...items(units.slice(at))];
    return {
      tokens: size(),
      items: view.map(({ name, state, tokens }) => ({ name, state, tokens })),
      protected: admitted.filter(isProtected).map(({ name }) => name),
    };
  });
}
