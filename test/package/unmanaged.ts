/** Stands in for the library and sends the whole history, as an agent without it does. */
export function createContext({ format, model, tools, fields }) {
  const history = [];
  return {
    messageCount: 0,
    append: (messages) => history.push(...[messages].flat()),
    async request() {
      if (format !== "anthropic") return { model, tools, messages: history };
      return { model, tools, ...fields, system: history[0].content, messages: history.slice(1) };
    },
  };
}
