import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { Uri, type Webview } from "vscode";

/**
 * Transcript text reaches the page only by message, and nothing can leave it. Its script and styles
 * are written into it, since fetching them through the editor would hold up the first rows.
 */
export function loadPage(webview: Webview, extensionUri: Uri, bundle = "webview"): void {
  const dist = Uri.joinPath(extensionUri, "dist");
  const read = (kind: string) =>
    readFileSync(Uri.joinPath(dist, `${bundle}.${kind}`).fsPath, "utf8");
  const nonce = randomUUID();
  webview.options = { enableScripts: true, localResourceRoots: [dist] };
  webview.html = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'; font-src ${webview.cspSource}; img-src data:">
    <base href="${webview.asWebviewUri(dist).toString()}/">
    <title>Context Inspector</title>
    <style nonce="${nonce}">${read("css")}</style>
  </head>
  <body><script nonce="${nonce}">${read("js")}</script></body>
</html>`;
}
