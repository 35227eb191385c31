import { env, window } from "vscode";
import { usesOf } from "./policy-uses";

/** `policy` is a file or a preset. The text is only copied: nothing is ever run. */
export async function copyPolicyUse(policy: string, format: string): Promise<void> {
  const items = usesOf(policy, format, env.shell).map((use) => ({
    ...use,
    label: use.agent,
    detail: use.text,
  }));
  const picked = await window.showQuickPick(items, {
    title: "Use this policy",
    placeHolder: "Choose your agent, to copy its command or line",
  });
  if (!picked) return;
  await env.clipboard.writeText(picked.text);
  void window.showInformationMessage(`Copied. ${picked.hint}`);
}
