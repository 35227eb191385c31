import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Icon, Link } from "./controls";
import { host, reportFailure } from "./host";

const CONFIRMATION_MS = 2500;

/** Copies some text, and says that it did. */
export function CopyLink({ text, children }: { text: string; children: ComponentChildren }) {
  const [isCopied, setCopied] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setCopied(false), CONFIRMATION_MS);
    return () => clearTimeout(timer);
  }, [isCopied]);
  const copy = () => void host.call("copy", text).then(() => setCopied(true), reportFailure);
  return (
    <>
      <Link onClick={copy}>{children}</Link>{" "}
      <span class="copied" aria-live="polite">
        {isCopied && (
          <>
            <Icon name="check" /> Copied
          </>
        )}
      </span>
    </>
  );
}
