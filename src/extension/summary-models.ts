/** The models that can write summaries. Nothing here runs unless the user gives the command. */
import {
  CancellationTokenSource,
  ConfigurationTarget,
  LanguageModelChatMessage,
  lm,
  window,
  workspace,
  type SecretStorage,
} from "vscode";
import { complete } from "./endpoint";

const SECTION = "contextInspector.summaries";
const NO_KEY = "none";

export interface Writer {
  label: string;
  description: string;
  /** The name under which the model is priced. */
  model: string;
  inputTokens: number;
  write(prompt: string, signal: AbortSignal): Promise<string>;
}

/** Only the user's own settings count, so no file in a workspace can send a transcript anywhere. */
function userSetting<Value>(key: string): Value | undefined {
  const values = workspace.getConfiguration(SECTION).inspect<Value>(key);
  return values?.globalValue ?? values?.defaultValue;
}

/** A key belongs to its endpoint, and is never sent to one that replaces it. */
const keyName = (endpoint: string) => `summaries.key:${endpoint}`;

export async function pickWriter(secrets: SecretStorage): Promise<Writer | undefined> {
  const writers = [...endpointWriter(secrets), ...(await editorWriters())];
  const setUp = { label: "Set up an OpenAI-compatible endpoint…" };
  const picked = await window.showQuickPick([...writers, setUp], {
    title: "Send the messages to which model, to be summarised?",
  });
  if (picked !== setUp) return writers.find((writer) => writer === picked);
  return (await setUpEndpoint(secrets)) ? pickWriter(secrets) : undefined;
}

export async function setUpEndpoint(secrets: SecretStorage): Promise<boolean> {
  const ask = (prompt: string, options: object) =>
    window.showInputBox({ title: "Summary endpoint", prompt, ignoreFocusOut: true, ...options });
  const validateInput = (text: string) =>
    /^https?:\/\/\S+$/.test(text) && URL.canParse(text)
      ? undefined
      : "Type an http or https address.";
  const endpoint = await ask("Its base address, before /chat/completions", {
    value: userSetting("endpoint"),
    validateInput,
  });
  const model = endpoint && (await ask("The model to ask", { value: userSetting("model") }));
  if (!endpoint || !model) return false;
  const prompt = (await secrets.get(keyName(endpoint)))
    ? `Its API key. Leave this empty to keep the stored one, or type ${NO_KEY} to remove it.`
    : "Its API key, if it needs one. It is kept in secret storage.";
  const key = (await ask(prompt, { password: true }))?.trim();
  if (key === undefined) return false;
  if (key === NO_KEY) await secrets.delete(keyName(endpoint));
  else if (key) await secrets.store(keyName(endpoint), key);
  const settings = workspace.getConfiguration(SECTION);
  await settings.update("endpoint", endpoint, ConfigurationTarget.Global);
  await settings.update("model", model, ConfigurationTarget.Global);
  return true;
}

async function editorWriters(): Promise<Writer[]> {
  return (await lm.selectChatModels()).map((model) => ({
    label: model.name,
    description: `${model.vendor}, through VS Code`,
    model: model.family,
    // Our count of a prompt is an estimate, so some of the limit is left unused.
    inputTokens: Math.floor(model.maxInputTokens * 0.8),
    async write(prompt, signal) {
      const cancellation = new CancellationTokenSource();
      signal.onabort = () => cancellation.cancel();
      const justification = "Context Inspector asks it to summarise part of the open transcript.";
      const response = await model.sendRequest(
        [LanguageModelChatMessage.User(prompt)],
        { justification },
        cancellation.token,
      );
      let text = "";
      for await (const piece of response.text) text += piece;
      return text;
    },
  }));
}

function endpointWriter(secrets: SecretStorage): Writer[] {
  const [endpoint, model] = [userSetting<string>("endpoint"), userSetting<string>("model")];
  if (!endpoint || !model) return [];
  return [
    {
      label: model,
      description: endpoint,
      model,
      inputTokens: userSetting<number>("inputTokens") ?? 0,
      write: async (prompt, signal) =>
        complete(
          { address: endpoint, model, key: await secrets.get(keyName(endpoint)) },
          prompt,
          signal,
        ),
    },
  ];
}
