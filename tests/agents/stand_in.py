"""Runs a real agent against a scripted model. It must start in an empty network namespace.

Stdin is JSON: `command`, and `scripts`, which maps a phrase of a prompt to the tool calls that the
model then makes. Stdout is JSON: every request that the model got, and how the agent ended.
"""

import json
import re
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = 8731  # Always free, since the namespace is ours alone.
ADDRESS = f"http://127.0.0.1:{PORT}"


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        speak = APIS.get(re.split("[/:]", self.path.partition("?")[0])[-1])
        if not speak:
            self.send_error(404)
            return
        self.server.requests.append(request)
        call, number = self._next_call(request), len(self.server.requests)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in speak(call, f"call_{number}"):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def _next_call(self, request):
        if not request.get("tools"):
            return None  # The agent wants a title for the conversation, or the like.
        conversation = json.dumps([request.get(name) for name in ("messages", "input", "contents")])
        for phrase, calls in self.server.scripts.items():
            if phrase in conversation:
                return calls.pop(0) if calls else None
        return None

    def log_message(self, *_):
        pass


def _anthropic_events(call, call_id):
    if call:
        block = {"type": "tool_use", "id": call_id, "name": call["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call["input"])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": call_id, "role": "assistant", "model": "m", "content": [], "usage": usage}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    yield {"type": "message_start", "message": {"type": "message", **message}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": stop, "usage": usage}
    yield {"type": "message_stop"}


def _openai_events(call, call_id):
    if call:
        item = {"type": "function_call", "call_id": call_id, **call}
        item["arguments"] = json.dumps(item.pop("input"))
    else:
        content = [{"type": "output_text", "text": "Done."}]
        item = {"type": "message", "role": "assistant", "content": content}
    yield {"type": "response.created", "response": {"id": call_id}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": call_id}}


def _chat_events(call, call_id):
    if call:
        function = {"name": call["name"], "arguments": json.dumps(call["input"])}
        tool_call = {"index": 0, "id": call_id, "type": "function", "function": function}
        delta = {"role": "assistant", "tool_calls": [tool_call]}
    else:
        delta = {"role": "assistant", "content": "Done."}
    chunk = {"id": call_id, "object": "chat.completion.chunk", "created": 1, "model": "m"}
    yield chunk | {"choices": [{"index": 0, "delta": delta}]}
    ending = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
    yield chunk | {"choices": [ending]}


def _gemini_events(call, _call_id):
    part = {"text": "Done."}
    if call:
        part = {"functionCall": {"name": call["name"], "args": call["input"]}}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


# By the last word of the path.
APIS = {
    "messages": _anthropic_events,
    "responses": _openai_events,
    "completions": _chat_events,
    "streamGenerateContent": _gemini_events,
}


def codex_hooks(codex):
    """The project's hooks as Codex lists them, each with the hash that approves it."""
    messages = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "t", "version": "1"}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {}},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([codex, "app-server"], **pipes) as server:
        server.stdin.write("".join(f"{json.dumps(message)}\n" for message in messages))
        server.stdin.flush()
        return next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)


def main():
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    routes = subprocess.run(["ip", "route"], check=True, capture_output=True).stdout
    assert not routes, f"The network is not cut off: {socket.if_nameindex()}"
    job = json.load(sys.stdin)
    if "codex_hooks" in job:
        json.dump(codex_hooks(job["codex_hooks"]), sys.stdout)
        return
    with ThreadingHTTPServer(("127.0.0.1", PORT), Model) as server:
        server.requests, server.scripts = [], job["scripts"]
        threading.Thread(target=server.serve_forever, daemon=True).start()
        streams = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        agent = subprocess.run(job["command"], timeout=300, **streams)
        server.shutdown()
    ending = {"code": agent.returncode, "output": agent.stdout + agent.stderr}
    json.dump({"requests": server.requests, **ending}, sys.stdout)


if __name__ == "__main__":
    main()
