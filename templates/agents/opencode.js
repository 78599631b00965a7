// Written by `pensieve agents install` (pensieve-digest:). Once you edit it, it is left alone.
// It hands OpenCode's events to the hook that the other agents run, in Claude Code's form.
import { spawn } from "node:child_process";

const COMMAND = $command;
const TIMEOUT_MS = $milliseconds;
const ACTIONS = ["bash", "edit", "multiedit", "write", "patch", "apply_patch"];

// Whatever goes wrong gives an empty reply: an error from a plugin would block the tool call.
function ask(cwd, fields) {
  return new Promise((resolve, reject) => {
    const shell = process.platform === "win32" ? "powershell.exe" : true;
    const hook = spawn(COMMAND, { cwd, shell, stdio: ["pipe", "pipe", "ignore"] });
    const timer = setTimeout(() => (hook.kill(), reject()), TIMEOUT_MS);
    let output = "";
    hook.stdout.on("data", (data) => (output += data));
    hook.on("close", () => (clearTimeout(timer), resolve(output)));
    hook.on("error", reject);
    hook.stdin.on("error", reject);
    hook.stdin.end(JSON.stringify({ client: "opencode", cwd, ...fields }));
  })
    .then((output) => JSON.parse(output) ?? {})
    .catch(() => ({}));
}

export const Pensieve = async ({ client, directory }) => {
  const started = new Set();
  const subagents = new Set();
  const turns = new Map(); // By session: the agent and model of the turn that is under way.
  const prolonged = new Set(); // Sessions whose turn we began, by refusing the end of the last.

  const send = (name, session, fields) =>
    ask(directory, { hook_event_name: name, session_id: session, ...fields });
  const context = async (...event) => (await send(...event)).hookSpecificOutput?.additionalContext;

  async function endTurn(session) {
    const turn = turns.get(session);
    const stop_hook_active = prolonged.delete(session);
    if (!turns.delete(session) || subagents.has(session)) return;
    const { decision, reason } = await send("Stop", session, { stop_hook_active });
    if (decision !== "block") return;
    prolonged.add(session);
    const body = { ...turn, parts: [{ type: "text", text: reason, synthetic: true }] };
    await client.session.promptAsync({ path: { id: session }, body }).catch(() => {});
  }

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      turns.set(sessionID, { agent: message.agent, model: message.model });
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (!typed.length) return;
      const brief = started.has(sessionID) ? "" : await context("SessionStart", sessionID);
      started.add(sessionID);
      const prompt = typed.map((part) => part.text).join("\n");
      const notes = await context("UserPromptSubmit", sessionID, { prompt });
      const text = [brief, notes].filter(Boolean).join("\n\n");
      const id = parts.at(-1).id + "p"; // Parts are sorted by their ids.
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (!ACTIONS.includes(tool)) return;
      const reply = await send("PreToolUse", sessionID, { tool_name: tool, tool_input: args });
      if (reply.decision === "block") throw new Error(reply.reason);
    },

    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (!result || (tool !== "read" && !ACTIONS.includes(tool))) return;
      const call = { tool_name: tool, tool_input: args };
      // A command that was killed has no exit code.
      if (tool === "bash") call.tool_response = { exit_code: result.metadata?.exit ?? 1, output: result.output };
      const text = await context("PostToolUse", sessionID, call);
      if (text) result.output += "\n\n" + text;
    },

    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" && properties.info.parentID) subagents.add(properties.info.id);
      if (type === "session.compacted") await send("PreCompact", properties.sessionID);
      if (type === "session.error") turns.delete(properties.sessionID); // As when the user interrupts.
      if (type === "session.idle") await endTurn(properties.sessionID);
    },
  };
};
