import Ajv from "ajv/dist/2020";

const ajv = new Ajv({ strict: false });

/** Why a provider would refuse these definitions. */
export function definitionFaults(tools) {
  const faults = tools.flatMap(({ name, parameters }) => [
    !/^[A-Za-z_][\w-]{0,63}$/.test(name) && `${name}: bad name`,
    (parameters.type !== "object" || parameters.anyOf || parameters.oneOf || parameters.allOf) &&
      `${name}: the root is no plain object`,
    !ajv.validateSchema(parameters) && `${name}: ${ajv.errorsText()}`,
    JSON.stringify(parameters).includes('"$ref"') && `${name}: a reference is left`,
    parameters.required?.some((key) => !(key in parameters.properties)) &&
      `${name}: requires what it lacks`,
  ]);
  return [
    ...faults,
    new Set(tools.map(({ name }) => name)).size < tools.length && "a name repeats",
  ].filter(Boolean);
}
