import { isManaged } from "../../src/policy/presets";
import { budgetOf } from "../../src/policy/resolve";
import type { PolicyStatus } from "../../src/protocol";
import { Button, Icon, IconButton, Select } from "../controls";
import { act } from "../host";
import { CacheSection } from "./cache-section";
import {
  ALL_AGENTS,
  chosenScope,
  editableColumns,
  focusedEditable,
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
      {isManaged(current.strategy) && (
        <>
          <TrimSection settings={current} budgetTokens={budgetTokens} />
          <ProtectSection rules={current.protect} />
        </>
      )}
      <CacheSection cache={current.cache} />
      <p class="hint">
        A replay shows what would have been sent, not what the agent would then have done.
      </p>
    </aside>
  );
}

function PolicyFile({
  policy: { name, isFile, isDraft, isTypedIn, error },
}: {
  policy: PolicyStatus;
}) {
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
        <span class="muted draft-state">
          {isDraft ? "● Unsaved draft" : isTypedIn ? "● File not saved" : "No changes"}
        </span>
        <Button disabled={!isDraft} onClick={() => act("revertPolicy")}>
          Revert
        </Button>
        <Button
          primary
          disabled={error !== undefined || (isFile && !isDraft && !isTypedIn)}
          onClick={() => act("savePolicy")}
        >
          {isFile ? "Save" : "Save…"}
        </Button>
      </div>
    </div>
  );
}
