import { call, result, say, user, words } from "./chat";

/** For each file: reads it, searches `searches` times, and then edits a line that it read. */
export function editingRun(files, { searches = 8, resultWords = 300, model = "gpt-4o" } = {}) {
  const work = (file) => {
    const [path, line] = [`src/part${file}.ts`, `const total = sumOfPart(${file});`];
    const step = (name, tool, args, output) => [
      call(`${name}-${file}`, tool, JSON.stringify(args)),
      result(`${name}-${file}`, output),
    ];
    return [
      ...step("read", "read", { path }, `${words(resultWords)}\n${line}\n`),
      ...Array.from({ length: searches }, (_, at) =>
        step(
          `search${at}`,
          "search",
          { query: `${file} ${at}` },
          words(resultWords, `s${file}${at}`),
        ),
      ).flat(),
      ...step("edit", "edit", { path, old_string: line, new_string: "done();" }, "ok"),
    ];
  };
  const steps = Array.from({ length: files }, (_, file) => work(file)).flat();
  return { model, messages: [user("Mend the totals"), ...steps, say("Mended.")] };
}
