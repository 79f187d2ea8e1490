// Written by `mdmem install opencode`, which also replaces and removes it.
// It hands OpenCode's events to `mdmem hook`, and does nothing where there is no mdmem.
import { execFile } from "node:child_process"
import { fileURLToPath } from "node:url"

const ARGUMENTS = []
const ROOT = fileURLToPath(new URL("../..", import.meta.url))

function runHook(payload) {
  return new Promise((resolve) => {
    const options = { cwd: ROOT, timeout: 10_000, windowsHide: true }
    const hook = execFile("mdmem", ["hook", ...ARGUMENTS], options, (_, output) => resolve(output))
    hook.stdin.on("error", () => {})
    hook.stdin.end(JSON.stringify(payload))
  })
    .then(JSON.parse)
    .catch(() => ({}))
}

// `opencode run` puts quotes around each argument that has a space.
function asTyped(prompt) {
  const quoted = (text) => `"${text.replaceAll('"', '\\"')}"`
  const spaced = process.argv.filter((text) => text.includes(" "))
  return spaced.reduce((typed, text) => typed.replace(quoted(text), () => text), prompt)
}

export const Mdmem = async ({ client, directory }) => {
  if (!["", "0"].includes(process.env.MDMEM_OFF ?? "")) return {}
  const sessions = new Map()
  let background = Promise.resolve()

  async function send(id, event, fields) {
    const parent = sessions.get(id)?.parent
    const ids = parent ? { session_id: parent, agent_id: id } : { session_id: id }
    const answer = await runHook({ hook_event_name: event, cwd: directory, ...ids, ...fields })
    if (answer.systemMessage) show(answer.systemMessage)
    const output = answer.hookSpecificOutput
    return output?.additionalContext ?? output?.permissionDecisionReason ?? ""
  }

  function show(message) {
    // `opencode run` has no toasts.
    if (process.argv.includes("run")) console.error(message)
    else client.tui.showToast({ body: { message, variant: "info", duration: 10_000 } }).catch(() => {})
  }

  // Whether the conversation is new or resumed, mdmem gives only what it has not had.
  async function open(id) {
    if (sessions.has(id)) return ""
    const found = await client.session.get({ path: { id } }).catch(() => ({}))
    sessions.set(id, { parent: found.data?.parentID, reply: "" })
    return send(id, "SessionStart", { source: "resume" })
  }

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      await background
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      const prompt = asTyped(typed.map((part) => part.text).join("\n"))
      const blocks = [await open(sessionID), await send(sessionID, "UserPromptSubmit", { prompt })]
      const text = blocks.filter(Boolean).join("\n")
      const lastId = parts.at(-1)?.id
      if (!text || !lastId) return
      // Parts are sorted by id.
      const place = { id: `${lastId}m`, sessionID, messageID: message.id }
      parts.push({ ...place, type: "text", synthetic: true, text })
    },

    // Any error that is thrown here denies the call, so a fault must throw none.
    "tool.execute.before": async ({ tool, sessionID }, call) => {
      if (!/^(edit|write|apply_patch|bash)$/.test(tool)) return
      const reason = await background
        .then(() => send(sessionID, "PreToolUse", { tool_name: tool, tool_input: call.args }))
        .catch(() => "")
      if (reason) throw new Error(reason)
    },

    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (!/^(read|edit|write|apply_patch|bash)$/.test(tool) || !result) return
      await background
      const shell = tool === "bash" && { output: result.output, exit_code: result.metadata?.exit }
      const fields = { tool_name: tool, tool_input: args, tool_response: shell || {} }
      const context = await send(sessionID, "PostToolUse", fields)
      if (context) result.output += `\n\n${context}`
    },

    "experimental.text.complete": async ({ sessionID }, { text }) => {
      if (sessions.has(sessionID)) sessions.get(sessionID).reply = text
    },

    // OpenCode does not wait for this one.
    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID
      const reply = sessions.get(id)?.reply
      const queue = (event, fields) => (background = background.then(() => send(id, event, fields)))
      if (type === "session.idle") queue("Stop", { last_assistant_message: reply })
      if (type === "session.compacted") queue("PostCompact", { compact_summary: reply })
    },

    dispose: () => background,
  }
}
