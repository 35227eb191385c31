import { InputError } from "../base/error";
import type { FrameQuery, PolicyFault, PolicyStatus, Preview } from "../inspector/protocol";
import type { ChosenPolicy } from "./chosen-policy";
import type { Previewed } from "./reviewer";
import type { WorkerClient } from "./worker-client";

/** Replays under the policy as it now stands. If it cannot be read at all, the last valid one is used. */
export async function previewPolicy(
  worker: WorkerClient,
  chosen: ChosenPolicy,
  onScreen: FrameQuery | undefined,
): Promise<{ preview: Preview; policy: PolicyStatus; file?: Previewed }> {
  const { name, uri, isDefault, isDirty } = chosen;
  const status = { name, file: uri?.fsPath, isDefault, isDirty };
  try {
    const text = chosen.text();
    const { faults, ...preview } = await worker.call(
      "preview",
      text,
      uri?.fsPath ?? name,
      onScreen,
    );
    const policy = { ...status, isReadable: true, faults };
    return { preview, policy, file: uri && { uri, text, faults } };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const faults: PolicyFault[] = [{ place: error.place, reason: error.reason, severity: "error" }];
    const preview = await worker.call("previewLastValid");
    return { preview, policy: { ...status, isReadable: false, faults } };
  }
}
