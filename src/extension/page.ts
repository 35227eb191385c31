import { Uri, type Webview } from "vscode";

/** The page is an empty shell. Transcript text reaches it only by message, and nothing can leave it. */
export function loadPage(webview: Webview, extensionUri: Uri, bundle = "webview"): void {
  const dist = Uri.joinPath(extensionUri, "dist");
  const asset = (name: string) => webview.asWebviewUri(Uri.joinPath(dist, name)).toString();
  const own = webview.cspSource;
  webview.options = { enableScripts: true, localResourceRoots: [dist] };
  webview.html = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${own}; style-src ${own}; font-src ${own}; img-src data:">
    <title>Context Inspector</title>
    <link rel="stylesheet" href="${asset(`${bundle}.css`)}">
  </head>
  <body><script src="${asset(`${bundle}.js`)}"></script></body>
</html>`;
}
