/** The runs behind a line. Each opens at the cycle where it added most. */
import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { formatDollars } from "../../src/analysis/reports/spending";
import { UNKNOWN } from "../../src/analysis/spending/ledger";
import type { RunPart, Selector } from "../../src/analysis/spending/overview";
import { formatCount } from "../../src/base/wording";
import { Icon, Link } from "../controls";
import { reportFailure } from "../host";
import { nameIn } from "../../src/base/paths";
import { attempt, filter, host, isExpanded, overview, toggle } from "./state";

const FIRST_RUNS = 5;
const MORE = 20;

/** A line, which shows or hides its runs. */
export function LineButton({
  selector,
  children,
}: {
  selector: Selector;
  children: ComponentChildren;
}) {
  const isOpen = isExpanded(selector);
  return (
    <button type="button" class="line" aria-expanded={isOpen} onClick={() => toggle(selector)}>
      <Icon name={isOpen ? "chevron-down" : "chevron-right"} />
      {children}
    </button>
  );
}

/** The first few items, and a "Show more" item to end their list. */
export function useSome<Item>(items: readonly Item[], first: number) {
  const [asked, setAsked] = useState(0);
  const count = Math.max(asked, first);
  const more = count < items.length && (
    <li key="more" class="more">
      <Link onClick={() => setAsked(count + MORE)}>Show more</Link>
    </li>
  );
  return [items.slice(0, count), more] as const;
}

/** The host's latest answer, asked for again whenever one of `causes` changes. */
function useAnswer<Answer>(ask: () => Promise<Answer>, causes: unknown[]): Answer | undefined {
  const [answer, setAnswer] = useState<Answer>();
  useEffect(() => {
    let isLatest = true;
    ask().then((given) => isLatest && setAnswer(given), reportFailure);
    return () => (isLatest = false);
  }, causes);
  return answer;
}

export function Runs({ selector, first = FIRST_RUNS }: { selector: Selector; first?: number }) {
  const all = useAnswer(() => host.call("runs", filter.value, selector), [overview.value]);
  const [parts, more] = useSome(all ?? [], first);
  const list = useRef<HTMLUListElement>(null);
  useLayoutEffect(() => {
    if (all && isExpanded(selector))
      list.current?.parentElement?.scrollIntoView({ block: "nearest" });
  }, [!all]);
  return (
    <ul class="runs" aria-label="Runs" ref={list}>
      {parts.map((part) => (
        <Run key={part.name} part={part} />
      ))}
      {more}
    </ul>
  );
}

function Run({ part }: { part: RunPart }) {
  const { name, file, run, project, day, cycle, dollars } = part;
  // A file's title is that of its first run.
  const title = useAnswer(async () => (run ? undefined : host.call("title", file)), []);
  return (
    <li>
      <button
        type="button"
        class="run"
        title={name}
        onClick={() => attempt(host.call("open", part))}
      >
        <span class="clip">
          {title ?? nameIn(name)}{" "}
          <span class="muted">
            {[nameIn(project), day].filter((each) => each !== UNKNOWN).join(" · ")}
          </span>
        </span>
        <span>
          {dollars < 0 && "−"}
          {formatDollars(Math.abs(dollars))}
        </span>
        <span class="link">cycle {formatCount(cycle)}</span>
      </button>
    </li>
  );
}
