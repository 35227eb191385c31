import type { ToolLine } from "../../src/analysis/tool-report";
import type { JsonPath } from "../../src/base/error";
import { dig } from "../../src/base/json";
import { excerpt } from "../../src/base/wording";
import { ruleFor } from "../../src/tools/rules";
import { suggestedBinding } from "../../src/tools/suggested-binding";
import type { Column } from "../../src/protocol";
import { Checkbox } from "../controls";
import { editFor } from "../policy/draft";

const MOST_FIELDS_SHOWN = 200;

/** Ticks for one tool's parameters and for the fields of its real results. */
export function RuleEditor({
  tool: { name, parameters, fields },
  column,
}: {
  tool: ToolLine;
  column: Column;
}) {
  const { tools } = column.settings;
  const rule = ruleFor(tools, name);
  const set = (path: JsonPath, value: unknown) =>
    editFor(column, [{ path: ["tools", "each", name, ...path], value }]);

  const bind = (parameter: string, constant: unknown, on: boolean) => {
    const isShared = !on && dig(tools.bind, parameter) !== undefined;
    if (isShared) editFor(column, [{ path: ["tools", "bind", parameter] }]);
    else set(["bind", parameter], on ? suggestedBinding(parameter, constant) : undefined);
  };

  const keep = ({ path, keptBy }: ToolLine["fields"][number], on: boolean) => {
    const paths = rule.select ?? [];
    // A path that kept several fields gives way to those of the others.
    const others = fields
      .filter((field) => field.path !== path && (!rule.select || field.keptBy === keptBy))
      .map((field) => field.path);
    const next = on ? [...paths, path] : [...paths.filter((each) => each !== keptBy), ...others];
    set(["select"], next.length > 0 ? next : undefined);
  };

  return (
    <section class="rule-editor" aria-label={`Rules for ${name}`} key={name}>
      <h2>{name}</h2>
      <Checkbox checked={rule.hide === true} onChange={(on) => set(["hide"], on || undefined)}>
        Hide its definition
      </Checkbox>
      <Checkbox
        checked={rule.html !== undefined}
        onChange={(on) => set(["html"], on ? "outline" : undefined)}
      >
        Outline HTML results
      </Checkbox>
      {parameters.length > 0 && <h3>Bind, so that the model never sees</h3>}
      {parameters.map(({ name: parameter, isBound, constant }) => (
        <Checkbox
          key={parameter}
          checked={isBound}
          onChange={(on) => bind(parameter, constant, on)}
        >
          {parameter}{" "}
          {constant !== undefined && (
            <span class="muted">always {excerpt(JSON.stringify(constant), 30)}</span>
          )}
        </Checkbox>
      ))}
      {fields.length > 0 && <h3>Keep in results</h3>}
      {fields.slice(0, MOST_FIELDS_SHOWN).map((field) => (
        <Checkbox
          key={field.path}
          checked={!rule.select || field.keptBy !== undefined}
          onChange={(on) => keep(field, on)}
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
