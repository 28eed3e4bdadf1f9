"""The types that a generator makes of `tabwarden schema`, checked by the TypeScript compiler."""

import json
import subprocess
from pathlib import Path

import jsonschema
from tabwarden.protocol.schema import protocol_schema

from ..harness.processes import TABWARDEN

TOOLS = Path(__file__).parents[1] / "node_modules/.bin"
# The compiler fails on a line after `@ts-expect-error` that has no error.
PROGRAM = """
import type { Event, Fault, Request, Results } from "./tabwarden";
declare function send<R extends Request>(request: R): Results[R["action"]];
const session = "a";
const tree: string = send({ session, action: "snapshot", args: { interactive: true } }).tree;
const tabs: string[] = send({ session, action: "list_tabs" }).tabs.map((tab) => tab.tabId);
send({ session, action: "cdp", args: { method: "Page.reload", params: { ignoreCache: true } } });
send({ action: "status" });
send({ session, action: "batch", args: { steps: [{ action: "click", args: { selector: "a" } }, { action: "snapshot" }] } });
// @ts-expect-error
const step: Request = { session, action: "batch", args: { steps: [{ action: "click", args: { selecter: "a" } }] } };
// @ts-expect-error
const misspelt: Request = { session, action: "click", args: { selecter: 5 } };
// @ts-expect-error
send({ session, action: "click", args: { selector: 5 } });
// @ts-expect-error
send({ session, action: "navigate" });
// @ts-expect-error
send({ action: "snapshot" });
// @ts-expect-error
send({ session, action: "fly" });
// @ts-expect-error
send({ session, action: "snapshot" }).three;
// @ts-expect-error
const count: number = send({ session, action: "snapshot" }).tree;
// @ts-expect-error
const code: Fault["error"]["code"] = "no_such_code";
function hear(event: Event): string | number | undefined {
  if (event.event === "help") return event.state === "asked" ? event.url : event.message;
  if (event.event === "dropped") return event.count;
  if (event.event === "dialog") return event.dialog?.message;
  // @ts-expect-error
  if (event.event === "crash") return event.url;
  return event.tabId;
}
"""


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_generated_types_refuse_a_wrong_request_and_know_each_result_and_event(tmp_path):
    (tmp_path / "schema.json").write_text(run(TABWARDEN, "schema", cwd=tmp_path))
    run(TOOLS / "json2ts", "schema.json", "tabwarden.d.ts", "--no-additionalProperties", cwd=tmp_path)
    (tmp_path / "client.ts").write_text(PROGRAM)
    run(TOOLS / "tsc", "--strict", "--noEmit", "--lib", "es2022", "client.ts", cwd=tmp_path)


def test_the_events_that_the_daemon_sends_have_their_schema(daemon, http, site):
    session, file = http.session("heard"), site.raw("data", {"Content-Disposition": "attachment"})
    schemas, heard = protocol_schema()["$defs"], set()
    with daemon.socket() as ws:
        ws.send(json.dumps({"subscribe": "heard", "id": 1}))
        ws.recv(5)
        session.navigate(site.page(f"<button onclick=alert(1)>Ask</button><a href={file}>Get</a>"))
        session.click("button")
        session.dialog(True)
        session.download(selector="a")
        ws.send(json.dumps({"session": "heard", "action": "ask_human", "args": {"message": "Help"}}))
        while "help" not in heard:
            event = json.loads(ws.recv(10))
            jsonschema.validate(event, schemas[f"{event['event']}.event"] | {"additionalProperties": False})
            heard.add(event["event"])
    assert heard == {"tab", "dialog", "download", "help"}
