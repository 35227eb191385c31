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

  /** Makes every step, with the driver that last served this `use`. Without a use, the driver is not kept. */
  finish(
    use: string | undefined,
    asked: Settings,
    scriptUnder: (settings: Settings) => Script,
  ): Script & Steps {
    const kept = use === undefined ? undefined : this.byUse.get(use);
    const json = JSON.stringify(asked);
    // A driver knows that settings are the same by their being the same object.
    const settings = kept?.json === json ? kept.settings : asked;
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
