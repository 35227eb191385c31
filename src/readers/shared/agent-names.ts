import { MAIN_AGENT } from "../../transcript/transcript";

/** Gives each agent a name of its own: "worker", then "worker 2". */
export class AgentNames {
  private readonly taken = new Set([MAIN_AGENT]);
  private readonly copies = new Map<string, number>();

  take(wanted: string): string {
    let copy = this.copies.get(wanted) ?? 1;
    let name = wanted;
    while (this.taken.has(name)) name = `${wanted} ${++copy}`;
    this.copies.set(wanted, copy);
    this.taken.add(name);
    return name;
  }
}

/** Sessions that follow one another in a file share nothing, so each is an agent. From 1. */
export const sessionName = (number: number) => (number > 1 ? `session ${number}` : MAIN_AGENT);
