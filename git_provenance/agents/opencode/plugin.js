// Written by `git provenance init --agent opencode`, and removed by `git provenance uninstall`.
import { spawn } from "node:child_process"

const LAUNCH = 'l=$(git rev-parse --git-common-dir 2>/dev/null)/provenance/launcher; [ -f "$l" ] && sh "$l" agent'
const PATIENCE_MS = 20000

export const GitProvenance = async ({ directory }) => {
  const parents = new Map()
  const briefs = new Map()
  const reminders = new Map()
  // A subagent's work is recorded under the session that started it.
  const root = (id) => (parents.has(id) ? root(parents.get(id)) : id)

  // Gives the text for the model, or "" whatever goes wrong.
  const ask = (payload) =>
    new Promise((resolve) => {
      let printed = ""
      const child = spawn("sh", ["-c", LAUNCH], { cwd: directory, stdio: ["pipe", "pipe", "ignore"] })
      setTimeout(() => resolve("{}"), PATIENCE_MS).unref()
      child.on("error", () => resolve("{}")).on("close", () => resolve(printed))
      child.stdout.setEncoding("utf8").on("data", (text) => (printed += text))
      child.stdin.on("error", () => {}).end(JSON.stringify(payload))
    })
      .then((printed) => JSON.parse(printed).hookSpecificOutput.additionalContext)
      .catch(() => "")

  // `opencode run` exits as soon as it is idle, so this must outlive it and need nothing more from it.
  const tell = (payload) => {
    const args = ["-c", `printf %s "$1" | { ${LAUNCH}; }`, "sh", JSON.stringify(payload)]
    spawn("sh", args, { cwd: directory, stdio: "ignore", detached: true }).on("error", () => {}).unref()
  }

  return {
    "shell.env": async ({ sessionID }, output) => {
      if (sessionID) output.env.OPENCODE_SESSION_ID = root(sessionID)
    },
    "chat.message": async ({ sessionID }, { parts }) => {
      if (parents.has(sessionID)) return
      const prompt = (parts ?? []).map((part) => part.text ?? "").join("\n")
      reminders.set(sessionID, ask({ hook_event_name: "UserPromptSubmit", session_id: sessionID, prompt }))
    },
    // The system prompt is built anew for each request. The brief stays the same, which keeps it cached.
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      if (!sessionID || parents.has(sessionID)) return
      if (!briefs.has(sessionID)) {
        briefs.set(sessionID, ask({ hook_event_name: "SessionStart", session_id: sessionID, source: "resume" }))
      }
      output.system.push(...(await Promise.all([briefs.get(sessionID), reminders.get(sessionID)])).filter(Boolean))
    },
    "experimental.session.compacting": async ({ sessionID }) => {
      if (!parents.has(sessionID)) tell({ hook_event_name: "PreCompact", session_id: sessionID })
    },
    event: async ({ event: { type, properties } }) => {
      const { info, sessionID } = properties ?? {}
      if (/^session\.(created|updated)$/.test(type) && info?.parentID) parents.set(info.id, info.parentID)
      if (type === "session.compacted") briefs.delete(sessionID)
      if (type === "session.idle" && !parents.has(sessionID)) tell({ hook_event_name: "Stop", session_id: sessionID })
    },
  }
}
