import { isManaged } from "../../src/policy/strategies";
import { budgetOf } from "../../src/policy/resolve";
import type { Column, PolicyStatus } from "../../src/inspector/protocol";
import type { Settings } from "../../src/policy/presets";
import { Button, Icon, IconButton, Link, Select } from "../controls";
import { act, reportFailure } from "../host";
import { Sash } from "../sash";
import { hasRows } from "../state/frame";
import { ready } from "../state/inspector";
import { panelWidth, pixels, tab } from "../state/layout";
import { CacheSection } from "./cache-section";
import { ClearSection, ClearTrigger } from "./clear-section";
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
import { HistorySection, Marks } from "./history-section";
import { ProtectSection } from "./protect-section";
import { Outlook, Result } from "./result";
import { ToolsSection, TrimAfter, TrimSection } from "./trim-section";
import { WindowField, WindowSection } from "./window-section";

/** The panel takes its room from the start, so that the rows do not move when the preview comes. */
export function PolicyPanel() {
  const policy = ready.value?.policy;
  // The agent whose window turns shares into tokens.
  const column = scopeColumn.value ?? focusedEditable.value;
  return (
    <aside class="panel" aria-label="Policy" style={{ width: pixels(panelWidth.value) }}>
      <Sash label="Resize the policy panel" size={panelWidth} edge="left" />
      {hasRows.value && policy && column && settings.value && (
        <>
          <div class="panel-top">
            <h2>What-if policy</h2>
            <PolicyFile policy={policy} />
            <Result />
            <DraftButtons policy={policy} />
          </div>
          <div class="panel-body">
            {!policy.isReadable && (
              <p class="hint">The controls wait until the file can be read.</p>
            )}
            <div inert={!policy.isReadable}>
              <Controls settings={settings.value} column={column} />
            </div>
            <Outlook column={column} />
          </div>
          <div class="panel-links">
            <Link onClick={tune}>Find a better one</Link>
            <Link onClick={() => act("usePolicy")}>Use this policy…</Link>
          </div>
        </>
      )}
    </aside>
  );
}

function Controls({ settings, column }: { settings: Settings; column: Column }) {
  const budgetTokens = budgetOf(settings.window ?? column.window.tokens, settings);
  const { trim, clear } = settings;
  const manages = isManaged(settings);
  return (
    <>
      <div class="leading">
        <Scope />
        <WindowField settings={settings} column={column} />
        {manages && trim && <TrimAfter trim={trim} />}
        {manages && clear && <ClearTrigger clear={clear} />}
        {manages && <Marks settings={settings} budgetTokens={budgetTokens} />}
      </div>
      {manages && <TrimSection settings={settings} budgetTokens={budgetTokens} />}
      {manages && trim && <ToolsSection trim={trim} />}
      {manages && <ProtectSection rules={settings.protect} />}
      <HistorySection settings={settings} />
      {manages && <ClearSection clear={clear} />}
      <WindowSection settings={settings} column={column} />
      <CacheSection cache={settings.cache} />
    </>
  );
}

/** The scope decides what every other control changes, so it is never folded away. */
function Scope() {
  const editable = editableColumns.value;
  if (editable.length < 2 && !scopeColumn.value) return null;
  return (
    <Field label="Applies to">
      <Select
        label="Applies to"
        value={scopeColumn.value?.name ?? ALL_AGENTS}
        options={[[ALL_AGENTS, "All agents"], ...editable.map(({ name }) => [name, name] as const)]}
        onChange={(name) => (chosenScope.value = name)}
      />
    </Field>
  );
}

function PolicyFile({ policy: { name, file } }: { policy: PolicyStatus }) {
  return (
    <div class="field">
      <button
        type="button"
        class="picker"
        title="Choose a preset or policy file"
        onClick={() => act("pickPolicy")}
      >
        <span class="clip">{name}</span>
        <Icon name="chevron-down" />
      </button>
      {file !== undefined && (
        <IconButton
          icon="go-to-file"
          label="Open the policy file"
          onClick={() => act("showPolicyFile")}
        />
      )}
    </div>
  );
}

function tune(): void {
  tab.value = "Compare";
  act("tune");
}

/** These stand at the top, since the editor's notifications cover the bottom corner. */
function DraftButtons({ policy: { file, isDirty, faults } }: { policy: PolicyStatus }) {
  const isFile = file !== undefined;
  const isValid = faults.every(({ severity }) => severity !== "error");
  return (
    <div class="field">
      <Button
        primary
        disabled={!isValid || (isFile && !isDirty)}
        onClick={() => void savePolicy().catch(reportFailure)}
      >
        {isFile ? "Save" : "Save…"}
      </Button>
      <Button disabled={!isDirty} onClick={() => act("revertPolicy")}>
        Revert
      </Button>
      <span class="draft-state hint clip">{isDirty ? "● Unsaved draft" : "No changes"}</span>
    </div>
  );
}
