// The host half of the DSH plugin. It only carries requests to the dsh-memory binary, which decides everything.
// Every hook has a deadline and a catch, and falls back to "no memory": nothing here may fail a turn or a boot.
import { randomUUID } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { performance } from 'node:perf_hooks'
import { Child } from './child.js'

/** @typedef {any} Context DSH's plugin context; its packages ship no types. */
/** @typedef {{ id: string, header: { version: number, cwd?: string, origin?: string }, surface: { nodes: number[], systemNodes?: { seq: number }[] }, eventAt: (seq: number) => any, append: Function }} Session */
/** @typedef {{ brief: string, isCurrent: boolean, compacted: boolean, hasChanged?: boolean, isWarned?: boolean, turn?: number, spentMs: number }} TurnState */

export const name = 'dsh-memory'
export const inject = ['systemPrompt', 'tools']

/** All that memory may add to one turn, however many steps it has. */
const TURN_BUDGET_MS = 280
const BRIEF_BUDGET_MS = 150
const TOOL_TIMEOUT_MS = 20_000
const PAGE_TIMEOUT_MS = 600_000
const MOVED = 'Memory is broken: the dsh-memory binary has moved. Run `dsh-memory install dsh` again.'
/** @type {{ name: string, description: string, parameters: object }[]} */
const TOOLS = JSON.parse(readFileSync(new URL('tools.json', import.meta.url), 'utf8'))
/** Set while the same plugin runs from its npm package. */
export const BUNDLE_RUNS = Symbol.for('dsh-memory bundle')
const WITHDRAWN = '(A note from dsh-memory has been withdrawn.)'

/**
 * @param {Context} ctx
 * @param {import('./child.js').Config} config
 */
export function apply(ctx, config) {
  if (BUNDLE_RUNS in globalThis) return
  const child = new Child(config, { variable: ({ name }) => process.env[name] ?? null, model: (question) => askModel(ctx, question) })
  /** @type {WeakMap<Session, TurnState>} */
  const states = new WeakMap()

  /** @param {Session} session */
  const stateOf = (session) => {
    // `hasChanged` starts as true: a resumed session can contain a brief that another process sent.
    const state = states.get(session) ?? { brief: '', isCurrent: false, compacted: false, hasChanged: true, spentMs: 0 }
    states.set(session, state)
    return state
  }

  /** @param {Session} session */
  const callerOf = (session) => ({
    agent: 'dsh',
    session: session.id,
    turn: stateOf(session).turn,
    directory: ctx.get('workingDirectory')?.get(session) ?? session.header.cwd ?? '',
    scripted: Boolean(ctx.get('headlessStartup') ?? ctx.get('sdkAppStartup')),
  })

  /**
   * Asks within what is left of the turn's budget. Gives `undefined` on any failure.
   * @param {Session} session
   * @param {string} method
   * @param {object} params
   * @param {number} mostMs
   */
  const ask = async (session, method, params, mostMs) => {
    const [state, started] = [stateOf(session), Date.now()]
    const timeoutMs = Math.max(0, Math.floor(Math.min(mostMs, TURN_BUDGET_MS - state.spentMs)))
    const loop = performance.eventLoopUtilization()
    try {
      const answer = await child.call(method, { caller: callerOf(session), deadline: started + timeoutMs, ...params }, timeoutMs)
      // While DSH was busy with its own work, it was not waiting for us.
      state.spentMs += performance.eventLoopUtilization(loop).idle
      return answer
    } catch {
      state.spentMs += Math.min(timeoutMs, Date.now() - started)
      return undefined
    }
  }

  const lifecycle = () => {
    ctx.effect(() => () => child.stop())
    child.start()
    ctx.on('session/event', (/** @type {Session} */ session, /** @type {{ type: string, data?: { error?: unknown } }} */ event) => {
      if (event.type === 'compaction/end' && !event.data?.error) Object.assign(stateOf(session), { isCurrent: false, compacted: true })
      if (event.type !== 'turn/end') return
      Object.assign(stateOf(session), { isCurrent: false, spentMs: 0 })
      child.call('idle', {}, TURN_BUDGET_MS).catch(() => {})
    })
  }

  const brief = () => {
    // A section's text is a template, in which `{{ x }}` in a memory would fail the turn. A variable's value is not.
    ctx.systemPrompt.variable('dsh_memory', () => '')
    ctx.systemPrompt.section({ name, order: 9500, text: '{{dsh_memory}}' })
    ctx.on('system-prompt/assemble', async (/** @type {any} */ _, /** @type {any} */ scope, /** @type {() => any} */ next) => {
      const [assembled, session] = [await next(), scope?.agent?.session]
      if (!session) return assembled
      const state = stateOf(session)
      if (!state.isCurrent) {
        const text = await ask(session, 'brief', { compacted: state.compacted }, BRIEF_BUDGET_MS)
        if (typeof text === 'string') Object.assign(state, { brief: text, compacted: false, hasChanged: state.hasChanged || text !== state.brief })
        state.isCurrent = true
      }
      return { ...assembled, variables: { ...assembled.variables, dsh_memory: state.brief } }
    })
    // A `system/message` row is valid only inside a step, which is not yet open in `agent/pre-step`.
    ctx.on('agent/request', (/** @type {any} */ { agent, turn, step }, /** @type {() => any} */ next) => {
      attempt(() => withdrawStaleBrief(agent.session, stateOf(agent.session).brief, { turn, step }))
      return next()
    })
  }

  /** @param {{ agent: { session: Session }, messages: any[], turn: number }} step */
  const recallFor = async ({ agent: { session }, messages, turn }) => {
    stateOf(session).turn = turn
    // A subagent's prompt is its parent's work, and a log before format 3 cannot be migrated with our message in it.
    if (session.header.origin === 'subagent' || session.header.version < 3) return undefined
    const blocks = messages.filter((message) => message.source?.kind === 'user').flatMap((message) => message.content)
    const prompt = blocks.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n')
    if (!prompt) return undefined
    const { text, summary, withdraws } = (await ask(session, 'prompt', { text: prompt }, TURN_BUDGET_MS)) ?? warning(session)
    if (withdraws) {
      // As after a compaction, what still holds can be given again.
      stateOf(session).compacted = true
      attempt(() => withdrawMessages(session))
    }
    return typeof text === 'string' && text && messageOf(text, summary)
  }

  /**
   * Said once in a session, if the binary has gone.
   * @param {Session} session
   */
  const warning = (session) => {
    if (!child.missing || stateOf(session).isWarned) return {}
    stateOf(session).isWarned = true
    return { summary: MOVED, text: `<system-reminder>\nFrom dsh-memory. Pass this on to the user in one line.\n- ${MOVED}\n</system-reminder>` }
  }

  const recall = () =>
    ctx.on('agent/pre-step', async (/** @type {any} */ step, /** @type {() => any} */ next) => {
      const [decision, state] = [await next(), stateOf(step.agent.session)]
      if (decision.kind !== 'enter') return decision
      const message = await recallFor(step).catch(() => undefined)
      // Otherwise DSH adds a changed brief to the old one, and goes on sending both.
      const series = state.hasChanged && { startsRequestSeries: true }
      state.hasChanged = false
      return { ...decision, ...series, messages: message ? [...decision.messages, message] : decision.messages }
    })

  const tools = () => {
    for (const { name, description, parameters } of TOOLS) {
      const render = (/** @type {object} */ _, /** @type {string} */ text) => [{ type: 'text', text }]
      const execute = (/** @type {object} */ args, /** @type {{ agent: { session: Session } }} */ { agent }) =>
        child.call('tool', { caller: callerOf(agent.session), name, arguments: args ?? null }, TOOL_TIMEOUT_MS)
      // Another plugin may hold the name.
      attempt(() => ctx.tools.register({ name, description, parameters, output: { schema: { type: 'string' }, render }, execute }))
    }
  }

  const command = () =>
    ctx.inject(['commands'], (/** @type {Context} */ { commands }) => {
      const handler = async (/** @type {{ agent: { session: Session }, rawInput: string }} */ { agent, rawInput }) => {
        const answer = child.call('command', { caller: callerOf(agent.session), input: rawInput }, PAGE_TIMEOUT_MS)
        return { kind: 'success', text: await answer.catch((error) => (child.missing ? MOVED : `Memory: ${error.message}`)) }
      }
      const input = { hint: 'list | search | remember | forget | review | undo | sync | on | off' }
      attempt(() => commands.register({ name: 'memory', description: 'Look at and change long-term memory', input, handler }))
    })

  const page = () =>
    ctx.inject(['connection'], (/** @type {Context} */ { connection }) => {
      const fetch = async (/** @type {Request} */ request) => {
        try {
          const { method, params } = /** @type {any} */ (await request.json())
          if (method !== 'page' && method !== 'notices') throw new Error('no such method')
          return Response.json({ result: await child.call(method, params, PAGE_TIMEOUT_MS) })
        } catch (error) {
          return Response.json({ error: /** @type {Error} */ (error).message, missing: child.missing })
        }
      }
      attempt(() => connection.fetch.register({ path: '/api/dsh-memory', methods: ['POST'], requestBody: 'buffered', fetch }))
    })

  for (const feature of [lifecycle, brief, recall, tools, command, page]) attempt(feature)
}

/**
 * @param {string} text
 * @param {string} summary
 */
function messageOf(text, summary) {
  return { id: randomUUID(), role: 'user', content: [{ type: 'text', text }], source: { kind: `plugin:${name}`, form: 'notice', summary } }
}

/**
 * DSH 0.4 appends a changed section and keeps sending the old text. If the surface has a brief other than `brief`, this appends
 * a system message without `source.sections`, which makes DSH rebuild the system prompt.
 * @param {Session} session
 * @param {string} brief
 * @param {{ turn: number, step: number }} position
 */
function withdrawStaleBrief(session, brief, position) {
  const isStale = session.surface.systemNodes?.some(({ seq }) => {
    const { content, source } = session.eventAt(seq).data.message
    const section = source.sections?.find((/** @type {any} */ section) => section.name === name && section.state === 'active')
    return section && content[section.contentIndex].text !== brief.trim()
  })
  if (!isStale) return
  const message = { id: randomUUID(), role: 'system', content: [], source: { kind: 'system-prompt' } }
  session.append('system/message', { ...position, message }, { surfaceOp: 'append' })
}

/**
 * Keeps our earlier messages and our tools' answers out of later requests, in the way that DSH's own compaction does. Its
 * log keeps them.
 * @param {Session} session
 */
function withdrawMessages(session) {
  const [shown, ourCalls] = [new Set(session.surface.nodes), new Set()]
  const content = [{ type: 'text', text: WITHDRAWN }]
  for (let seq = 0, last = Math.max(...shown); seq <= last; seq++) {
    const { type, data } = session.eventAt(seq) ?? {}
    // A call inside a `run_code` script reaches the model through the result of `rootCallId`.
    const isCall = type === 'tool/call' || type === 'tool/ptc-dispatch-start'
    if (isCall && TOOLS.some((tool) => tool.name === data.name)) ourCalls.add(data.rootCallId ?? data.callId)
    if (!shown.has(seq) || (data.message ?? data).content?.[0]?.text === WITHDRAWN) continue
    const inPlace = { surfaceOp: { op: 'replace', startSeq: seq, endSeq: seq }, sourceEventSeqs: [seq] }
    if (type === 'user/message' && data.source?.kind === `plugin:${name}`) session.append(type, messageOf(WITHDRAWN, WITHDRAWN), inPlace)
    // Before format 4, an answer's content has another shape.
    else if (type === 'tool/result' && ourCalls.has(data.message.source?.callId) && session.header.version >= 4) {
      session.append(type, { ...data, message: { ...data.message, content } }, inPlace)
    }
  }
}

/**
 * One call to the user's own model, with DSH's credentials and without a session.
 * @param {Context} ctx
 * @param {{ text: string, maxTokens: number, timeoutMs: number }} question
 */
async function askModel(ctx, { text, maxTokens, timeoutMs }) {
  const messages = [{ id: randomUUID(), role: 'user', content: [{ type: 'text', text }], source: { kind: `plugin:${name}` } }]
  const { provider, model } = ctx.get('agentDefaultModel').currentSelection()
  const request = { provider, model, messages, maxTokens, signal: AbortSignal.timeout(timeoutMs) }
  const answer = await streamed(ctx, { ...request, reasoningEffort: 'off' })
  // Most gateways declare no such effort, and DSH then sends them nothing.
  return answer.code === 'UNSUPPORTED_REASONING_EFFORT' ? streamed(ctx, request) : answer
}

/**
 * @param {Context} ctx
 * @param {object} request
 */
async function streamed(ctx, request) {
  const answer = { text: '', code: '', tokens: /** @type {number | null} */ (null), failure: /** @type {string | null} */ ('the answer was cut off') }
  for await (const chunk of ctx.get('llm').stream(request)) {
    if (chunk.type === 'text-delta') answer.text += chunk.text
    if (chunk.type === 'usage') answer.tokens = chunk.usage.totalTokens ?? chunk.usage.inputTokens + chunk.usage.outputTokens + (chunk.usage.cacheReadTokens ?? 0)
    // A provider's error does not throw.
    if (chunk.type === 'finish') answer.failure = chunk.reason.kind === 'stop' ? null : (chunk.reason.failure?.message ?? answer.failure)
    if (chunk.type === 'finish') answer.code = chunk.reason.failure?.code ?? ''
  }
  return answer
}

/** @param {() => unknown} feature */
function attempt(feature) {
  try {
    feature()
  } catch (error) {
    console.warn(`dsh-memory: a part of the plugin is off: ${/** @type {Error} */ (error).message}`)
  }
}
