import { Link } from "./controls";
import { transcript } from "./state/inspector";

/** A sentence in which each "message 12" is a link. `onPick` is given the message's index. */
export function MessageLinks({ text, onPick }: { text: string; onPick: (index: number) => void }) {
  return text.split(/(message \d+(?:,\d{3})*)/).map((piece, at) => {
    const index = Number(piece.replace(/\D/g, "")) - 1;
    const isLink = at % 2 === 1 && index >= 0 && index < (transcript.value?.messageCount ?? 0);
    return isLink ? (
      <Link key={at} onClick={() => onPick(index)}>
        {piece}
      </Link>
    ) : (
      piece
    );
  });
}
