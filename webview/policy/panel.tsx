import { isManaged } from "../../src/policy/strategies";
import { budgetOf } from "../../src/policy/resolve";
import type { PolicyStatus } from "../../src/inspector/protocol";
import { Button, Icon, IconButton, Link, Select } from "../controls";
import { act, reportFailure } from "../host";
import { CacheSection } from "./cache-section";
import {
  ALL_AGENTS,
  chosenScope,
  editableColumns,
  focusedEditable,
  savePolicy,
  scopeColumn,
  settings,
} from "./draft";
import { Field } from "./fields";
import { HistorySection } from "./history-section";
import { ProtectSection } from "./protect-section";
import { TrimSection } from "./trim-section";
import { WindowSection } from "./window-section";

export function PolicyPanel({ policy }: { policy: PolicyStatus }) {
  const editable = editableColumns.value;
  // The agent whose window turns shares into tokens.
  const column = scopeColumn.value ?? focusedEditable.value;
  const current = settings.value;
  if (!column || !current) return null;
  const budgetTokens = budgetOf(current.window ?? column.window.tokens, current);
  return (
    <aside class="panel" aria-label="Policy">
      <PolicyFile policy={policy} />
      <Link onClick={() => act("usePolicy")}>Use this policy…</Link>
      {!policy.isReadable && <p class="hint">The controls wait until the file can be read.</p>}
      <div inert={!policy.isReadable}>
        {(editable.length > 1 || scopeColumn.value) && (
          <Field label="Applies to">
            <Select
              label="Applies to"
              value={scopeColumn.value?.name ?? ALL_AGENTS}
              options={[
                [ALL_AGENTS, "All agents"],
                ...editable.map(({ name }) => [name, name] as const),
              ]}
              onChange={(name) => (chosenScope.value = name)}
            />
          </Field>
        )}
        <WindowSection settings={current} column={column} />
        <HistorySection settings={current} budgetTokens={budgetTokens} />
        {isManaged(current) && (
          <>
            <TrimSection settings={current} budgetTokens={budgetTokens} />
            <ProtectSection rules={current.protect} />
          </>
        )}
        <CacheSection cache={current.cache} />
      </div>
      <p class="hint">
        A replay shows what would have been sent, not what the agent would then have done.
      </p>
    </aside>
  );
}

function PolicyFile({ policy: { name, file, isDirty, faults } }: { policy: PolicyStatus }) {
  const isFile = file !== undefined;
  const isValid = faults.every(({ severity }) => severity !== "error");
  return (
    <div class="policy-file">
      <div class="field">
        <button
          type="button"
          class="picker"
          title="Choose a preset or policy file"
          onClick={() => act("pickPolicy")}
        >
          <span class="clip">{isFile ? name : `What-if: ${name}`}</span>
          <Icon name="chevron-down" />
        </button>
        {isFile && (
          <IconButton
            icon="go-to-file"
            label="Open the policy file"
            onClick={() => act("showPolicyFile")}
          />
        )}
      </div>
      <div class="field">
        <span class="muted draft-state">{isDirty ? "● Unsaved draft" : "No changes"}</span>
        <Button disabled={!isDirty} onClick={() => act("revertPolicy")}>
          Revert
        </Button>
        <Button
          primary
          disabled={!isValid || (isFile && !isDirty)}
          onClick={() => void savePolicy().catch(reportFailure)}
        >
          {isFile ? "Save" : "Save…"}
        </Button>
      </div>
    </div>
  );
}
