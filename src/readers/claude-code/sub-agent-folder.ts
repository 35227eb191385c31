/** Where a session keeps its sub-agents' logs. It stands apart so that listing logs loads no reader. */
export const subagentFolder = (logStem: string) => `${logStem}/subagents`;
