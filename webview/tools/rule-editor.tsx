import type { ComponentChildren } from "preact";
import type { ToolLine } from "../../src/analysis/reports/tool-report";
import type { JsonPath } from "../../src/base/error";
import { dig } from "../../src/base/json";
import { excerpt } from "../../src/base/wording";
import type { Column, Preview } from "../../src/inspector/protocol";
import { ruleFor } from "../../src/tools/rules";
import { suggestedBinding } from "../../src/tools/suggested-binding";
import { Checkbox, Link } from "../controls";
import { editColumn, editPolicy } from "../policy/draft";
import { inheritedFrom, sectionPathOf } from "../policy/targets";
import { keeping } from "./keep";

const MOST_FIELDS_SHOWN = 200;

interface RuleEditorProps {
  tool: ToolLine;
  column: Column;
  preview: Preview;
}

/** Ticks for one tool's parameters and for the fields of its real results, in one column. */
export function RuleEditor({
  tool: { name, parameters, fields },
  column,
  preview,
}: RuleEditorProps) {
  const { tools } = column.settings;
  const rule = ruleFor(tools, name);
  const within = (...keys: string[]) => ["tools", "each", name, ...keys];
  const set = (path: JsonPath, value: unknown) => editColumn(column, [{ path, value }]);
  const sourceOf = (path: JsonPath) => inheritedFrom(column, preview, path);

  const bindingSource = (parameter: string) => {
    if (dig(tools.bind, parameter) === undefined) return sourceOf(within("bind", parameter));
    const path = ["tools", "bind", parameter];
    const own = { path: [...sectionPathOf(column, preview), ...path], owner: column.name };
    const source = sourceOf(path) ?? own;
    return { ...source, owner: `every tool of ${source.owner}` };
  };

  return (
    <section class="rule-editor" aria-label={`Rules for ${name}`} key={`${column.name} ${name}`}>
      <h2>{name}</h2>
      <Checkbox
        checked={rule.hide === true}
        onChange={(on) => set(within("hide"), on || sourceOf(within("hide")) ? on : undefined)}
      >
        Hide its definition
      </Checkbox>
      <Tick
        checked={rule.html !== undefined}
        source={sourceOf(within("html"))}
        onChange={(on) => set(within("html"), on ? "outline" : undefined)}
      >
        Outline HTML results
      </Tick>
      {parameters.length > 0 && <h3>Bind, so that the model never sees</h3>}
      {parameters.map((parameter) => (
        <Tick
          key={parameter.name}
          checked={parameter.isBound}
          source={bindingSource(parameter.name)}
          onChange={(on) =>
            set(within("bind", parameter.name), on ? suggestedBinding(parameter) : undefined)
          }
        >
          {parameter.name}{" "}
          <span class="muted">
            {parameter.varies && "varies, so your program must supply it"}
            {parameter.constant !== undefined &&
              `always ${excerpt(JSON.stringify(parameter.constant), 30)}`}
          </span>
        </Tick>
      ))}
      {fields.length > 0 && <h3>Keep in results</h3>}
      {fields.slice(0, MOST_FIELDS_SHOWN).map((field) => (
        <Checkbox
          key={field.path}
          checked={!rule.select || field.keptBy !== undefined}
          onChange={(on) =>
            editColumn(column, [
              { path: within("select"), ...keeping(field, on, fields, rule.select) },
            ])
          }
        >
          {field.path} <span class="muted">{excerpt(field.example, 30)}</span>{" "}
          {field.isUsedLater && <span class="badge">used later</span>}
        </Checkbox>
      ))}
      {fields.length > MOST_FIELDS_SHOWN && (
        <p class="muted">and {fields.length - MOST_FIELDS_SHOWN} more fields</p>
      )}
    </section>
  );
}

interface TickProps {
  checked: boolean;
  /** Where the rule is written, if it holds for more than this tool in this column. */
  source: ReturnType<typeof inheritedFrom>;
  onChange: (checked: boolean) => void;
  children: ComponentChildren;
}

/** An inherited rule cannot be unticked for one tool or column, so a link offers to remove it for all. */
function Tick({ source, ...checkbox }: TickProps) {
  return (
    <>
      <Checkbox {...checkbox} disabled={source !== undefined} />
      {source && (
        <Link onClick={() => editPolicy([{ path: source.path }])}>Remove for {source.owner}</Link>
      )}
    </>
  );
}
