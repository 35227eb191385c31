"""An agent loop in Python, through `context-inspector serve`. It needs OPENAI_API_KEY."""
import json, os, shutil, subprocess, urllib.request
from pathlib import Path

policy = Path(__file__).with_name("agent.context-policy.json")
command = [shutil.which("context-inspector"), "serve", "run.transcript.jsonl", "--policy", policy, "--model", "gpt-4o"]
server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")


def context(method, **fields):
    print(json.dumps({"method": method, **fields}), file=server.stdin, flush=True)
    answer = json.loads(server.stdout.readline())
    if "error" in answer:
        raise RuntimeError(answer["error"]["message"])
    return answer


def complete(request):
    url = os.environ.get("OPENAI_BASE_URL", "https://api.openai.com/v1") + "/chat/completions"
    headers = {"content-type": "application/json", "authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
    return json.load(urllib.request.urlopen(urllib.request.Request(url, json.dumps(request).encode(), headers)))


schema = {"type": "object", "properties": {"page": {"type": "integer"}}}
if context("update", tools=[{"type": "function", "function": {"name": "read_log", "parameters": schema}}])["messageCount"] == 0:
    context("append", messages={"role": "user", "content": "Find the first page on which a job fails."})

while True:
    response = complete(context("request")["request"])
    message = response["choices"][0]["message"]
    context("append", messages=message, usage=response["usage"])
    if not message.get("tool_calls"):
        break
    for call in message["tool_calls"]:
        page = json.loads(call["function"]["arguments"])["page"]
        log = "\n".join(f"job {page * 20 + line} {'failed' if page == 12 else 'finished'}" for line in range(20))
        context("append", messages={"role": "tool", "tool_call_id": call["id"], "content": log})

print(message["content"])
server.stdin.close()
