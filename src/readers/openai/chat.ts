import { within } from "../../base/error";
import { asString, dig, isObject } from "../../base/json";
import { findEnvelope, readEnvelope, readMessages } from "../shared/envelope";
import { readKeyword } from "../shared/fields";
import { messageLines, type LogFormat } from "../format";
import { isRequest, oneByOne, readRequest } from "../request";
import { OPENAI_ROLES, readOpenAiMessage } from "./chat-message";

function isChatMessage(entry: unknown): boolean {
  return (
    OPENAI_ROLES.has(readKeyword(dig(entry, "role"))) &&
    (dig(entry, "content") !== undefined || dig(entry, "tool_calls") !== undefined)
  );
}

export const openAiChat: LogFormat = {
  id: "openai-chat",
  title: "OpenAI Chat",

  document: {
    recognises: (document) => findEnvelope(document)?.list.some(isChatMessage) ?? false,

    read(document, builder, place) {
      if (isRequest("openai", document))
        return readRequest("openai", document, builder, place, oneByOne(readOpenAiMessage));
      const { body, list, path } = readEnvelope(document, "openai", builder, place);
      builder.model ??= asString(dig(body, "info", "config", "model", "model_name"));
      const repliesAreObserved = asString(body.trajectory_format)?.startsWith("mini-swe-agent");
      readMessages({ list, path }, builder, place, (message, _, at) => {
        // mini-swe-agent 2 closes a run with a note that no model is sent.
        if (repliesAreObserved && dig(message, "role") === "exit") return;
        readOpenAiMessage(message, builder, at, { repliesAreObserved });
      });

      // A stored completion keeps its last reply outside the list.
      const responsePath = isObject(dig(document, "response")) ? ["response"] : [];
      const replyPath = [...responsePath, "choices", 0, "message"];
      const reply = dig(document, ...replyPath);
      if (reply === undefined) return;
      const response = dig(document, ...responsePath);
      readOpenAiMessage(reply, builder, within(place, ...replyPath), { response });
    },
  },

  lines: messageLines(isChatMessage, readOpenAiMessage),
};
