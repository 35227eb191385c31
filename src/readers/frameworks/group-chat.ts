/**
 * Group chats of AutoGen 0.2 and AG2, which put the speaker in `name`, and logs of Magentic-One,
 * which put it in `role`. Neither records what each agent was really sent.
 */
import { within, type Place } from "../../base/error";
import { findList, asArray, asObject, asString, dig, isObject } from "../../base/json";
import type { TranscriptBuilder } from "../../transcript/builder";
import { joinText } from "../../transcript/parts";
import { expectObject, readEach, readKeyword, asText } from "../shared/fields";
import type { LogFormat } from "../format";
import { readLooseCalls, readLooseContent, readLooseResult } from "../shared/loose";
import { OPENAI_ROLES } from "../openai/chat-message";

const LIST_PATHS = [[], ["history"], ["chat_history"], ["messages"]];

/** "Orchestrator (thought)", or "Orchestrator (-> WebSurfer)". */
const ASIDE = /^(.+?) \((?:-> ?(.+)|(.+))\)$/;
/** The orchestrator's lines that no model wrote or is sent. */
const LOG_LINE = /^(?:Next speaker |Stalled\.|Request satisfied\.)/;
const CODE_OUTPUT = /^(?:exitcode: \d|The script ran, then exited)/;

export const PERSON = /^(?:user|human|admin|user_?proxy\w*)$/i;

/** Named users and assistants are also plain OpenAI Chat, so something else must show a group chat. */
function findChat(document: unknown) {
  const found = findList(document, LIST_PATHS, (entry) => dig(entry, "role") !== undefined);
  const list = found?.list.filter(isObject) ?? [];
  if (list.some(({ role }) => ASIDE.test(asText(role)))) return found;
  const spoken = list.filter(({ role }) => ["user", "assistant"].includes(readKeyword(role)));
  if (spoken.length === 0 || !spoken.slice(1).every(({ name }) => name)) return undefined;
  const hasSign =
    found?.path[0] === "chat_history" ||
    isObject(dig(document, "system_prompt")) ||
    dig(document, "mistake_agent") !== undefined ||
    list.some(({ tool_responses }) => tool_responses) ||
    spoken.some(
      ({ role, name, content, tool_calls }) =>
        name &&
        readKeyword(role) === "user" &&
        (tool_calls ?? /^exitcode: \d|\bTERMINATE\W*$/.test(asString(content) ?? "")),
    );
  return hasSign ? found : undefined;
}

export const groupChat: LogFormat = {
  id: "multi-agent",
  title: "AutoGen and Magentic-One",
  document: {
    recognises: (document) => findChat(document) !== undefined,
    read(document, builder, place) {
      const prompts = asObject(dig(document, "system_prompt")) ?? {};
      for (const [agent, prompt] of Object.entries(prompts)) {
        const parts = readLooseContent(prompt);
        const at = within(place, "system_prompt", agent);
        if (parts.length > 0) builder.add({ role: "system", parts, audience: [agent], place: at });
      }
      readEach(findChat(document), builder, place, readEntry);
    },
  },
};

function readEntry(value: unknown, builder: TranscriptBuilder, place: Place): void {
  const entry = expectObject(value, place, "a message");
  if ((entry.role ?? entry.name) === undefined)
    return builder.skipUnknown("entry without a speaker", entry, place);
  const role = OPENAI_ROLES.get(readKeyword(entry.role));
  const content = readLooseContent(entry.content);
  if (role === "system") return void builder.add({ role, parts: content, place });
  if (role === "tool") {
    for (const response of asArray(entry.tool_responses) ?? [entry]) {
      const callId = dig(response, "tool_call_id") ?? entry.name;
      const result = readLooseResult(callId, dig(response, "content"));
      builder.add({ role, parts: [result], place });
    }
    return;
  }

  const label = asText(entry.name ?? entry.role).trim();
  const [, author = label, addressee, aside] = ASIDE.exec(label) ?? [];
  const text = joinText(content);
  const calls = readLooseCalls(entry.tool_calls ?? (entry.function_call && [entry.function_call]));
  const reply = { role: "assistant", author, parts: [...content, ...calls], place } as const;
  if (CODE_OUTPUT.test(text)) {
    builder.add({ role: "user", parts: [{ kind: "result", tool: author, content }], place });
  } else if (addressee) {
    // It repeats the instruction in the orchestrator's last ledger, and so is not a call.
    builder.add({ ...reply, audience: [addressee, author] });
  } else if (aside) {
    const isLogLine = readKeyword(aside) !== "thought" || LOG_LINE.test(text);
    builder.add({ ...reply, audience: isLogLine ? [] : [author] }, isLogLine ? undefined : {});
  } else if (
    calls.length === 0 &&
    (PERSON.test(author) || !builder.messages.some(({ typed }) => typed))
  ) {
    // The first message is the task, whichever agent was made to say it.
    builder.add({ role: "user", parts: content, place, typed: true });
  } else {
    builder.add(reply, {});
  }
}
