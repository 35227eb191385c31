/**
 * A provider that follows a script, and keeps each request. Every reply says which request it
 * answers, so that a cycle in a client's log can be matched with what was really sent.
 */
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { ANSWERS, asServerEvent, formatAt } from "../support/answers";

export const SUB_TASK = "Sub-task: count the orders.";
const CODE_ASSIST_ACCOUNT = {
  currentTier: { id: "free-tier" },
  cloudaicompanionProject: "made-up",
};

export const requestNumberIn = (text) => Number(/Reply (\d+)\./.exec(text)?.[1]);

/**
 * A step is `{ calls, inputTokens }`, or `{}` to end the turn. Reporting many input tokens makes a
 * client compact, and the request for a summary that follows takes no step.
 */
export async function scriptedProvider({ steps, subSteps = [] }) {
  const requests = [];
  const [own, sub] = [[...steps], [...subSteps]];
  let fullAt = Infinity;

  function nextStep(body) {
    const turns = body.messages ?? body.input ?? body.contents;
    if (turns.length >= fullAt) return { isSummary: true };
    const hasTools = body.tools?.length > 0 || turns[0].tools;
    const queue = JSON.stringify(turns[0]).includes(SUB_TASK) ? sub : own;
    const step = (hasTools && queue.shift()) || {};
    fullAt = step.inputTokens ? turns.length : Infinity;
    return step;
  }

  const server = createServer(async (request, response) => {
    const json = await text(request);
    const send = (status, value) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
    const estimate = Math.round(json.length / 4);
    if (request.url.includes("count_tokens")) return send(200, { input_tokens: estimate });
    if (request.url.includes(":loadCodeAssist")) return send(200, CODE_ASSIST_ACCOUNT);
    const api = ANSWERS[formatAt(request.url)];
    if (!api || request.method !== "POST") return send(404, {});

    const body = JSON.parse(json);
    const { calls = [], inputTokens = estimate, isSummary } = nextStep(body.request ?? body);
    const number = requests.push({ body, isSummary });
    const answer = api({
      id: number,
      model: body.model,
      words: isSummary ? `<summary>Reply ${number}.</summary>` : `Reply ${number}.`,
      calls: calls.map(([name, input], at) => ({ id: `${number}_${at}`, name, input })),
      inputTokens,
    });
    // With a Google login, Gemini's requests and replies are wrapped.
    const wrap = (value) => (body.request ? { response: value } : value);
    if (!body.stream && !request.url.includes(":stream")) return send(200, wrap(answer.response));
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of answer.events) response.write(asServerEvent(wrap(event)));
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    stepsLeft: () => own.length + sub.length,
    close: () => (server.closeAllConnections(), server.close()),
  };
}
