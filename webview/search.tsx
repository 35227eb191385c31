/** The search box, and its answer for each column. */
import { describeAbsence, describeSightingsAt } from "../src/analysis/visibility";
import { formatCount, plural } from "../src/base/wording";
import { reportFailure } from "./host";
import { MessageLinks } from "./message-links";
import { selectedMessage, showMessage } from "./state/frame";
import { labelOf } from "./state/inspector";
import { found, query, search } from "./state/search";
import { cycle } from "./state/stepping";

/** Goes on from the selected message, and round at either end. */
async function goToMatch(isBackwards: boolean): Promise<void> {
  await search();
  const { messages = [] } = found.value ?? {};
  const from = selectedMessage.value;
  const next = isBackwards
    ? (messages.findLast((index) => index < (from ?? Infinity)) ?? messages.at(-1))
    : (messages.find((index) => index > (from ?? -1)) ?? messages[0]);
  if (next !== undefined) showMessage(next);
}

export function SearchBox() {
  const { messages = [] } = found.value ?? {};
  const place = messages.indexOf(selectedMessage.value ?? -1) + 1;
  return (
    <div class="search">
      <input
        type="search"
        aria-label="Search"
        placeholder="Could the agent still see…"
        title="Enter goes to the next match, and Shift+Enter to the one before"
        value={query.value}
        onInput={({ currentTarget }) => (query.value = currentTarget.value)}
        onKeyDown={({ key, shiftKey }) => {
          if (key === "Enter") goToMatch(shiftKey).catch(reportFailure);
        }}
      />
      {messages.length > 0 && (
        <span class="muted">
          {place
            ? `${formatCount(place)} of ${formatCount(messages.length)}`
            : plural(messages.length, "message")}
        </span>
      )}
    </div>
  );
}

export function SearchAnswers() {
  const answer = found.value;
  if (!answer) return null;
  const lines = answer.columns.map(({ column, sightings }) => (
    <div key={column} class="sighting">
      <b>{labelOf(column)}:</b>{" "}
      <MessageLinks
        text={`${sightings.length > 0 ? describeSightingsAt(sightings, cycle.value) : describeAbsence(answer)}.`}
        onPick={(index) => showMessage(index, column)}
      />
    </div>
  ));
  return <div class="sightings">{lines}</div>;
}
