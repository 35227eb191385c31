import type { Steps } from "../engine/steps";
import type { Settings } from "../policy/presets";
import { Driver, type Script } from "./driver";

/** One agent's drivers, kept so that each can go on when the transcript grows. */
export class Drivers {
  private byUse = new Map<string, { json: string; settings: Settings; driver: Driver }>();

  /** Takes over from those of the same agent before its transcript grew, which are left with none. */
  constructor(earlier?: Drivers) {
    if (earlier) [this.byUse, earlier.byUse] = [earlier.byUse, this.byUse];
  }

  /** Makes every step. The last driver for this `use` goes on if it had the same settings. Without a use, none is kept. */
  finish(
    use: string | undefined,
    asked: Settings,
    scriptUnder: (settings: Settings) => Script,
  ): Script & Steps {
    const json = JSON.stringify(asked);
    const last = use === undefined ? undefined : this.byUse.get(use);
    const kept = last?.json === json ? last : undefined;
    // A driver knows that settings are the same by their being the same object.
    const settings = kept?.settings ?? asked;
    const script = scriptUnder(settings);
    const driver = kept?.driver.resume(script) ?? new Driver(script);
    if (use !== undefined) this.byUse.set(use, { json, settings, driver });
    const { history, outcomes } = driver.finish();
    return { history, outcomes, ...script };
  }

  clear(): void {
    this.byUse.clear();
  }
}
