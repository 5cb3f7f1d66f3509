// The browser half of the DSH plugin: Settings > Memory, the answers of /memory, and a line above a chat's input whenever
// something is saved, held or refused there. React writes all stored text as text.

/** @typedef {(key: string, values?: Record<string, string | number>) => string} Translate */
/** @typedef {{ id: string, text: string, decisions: string[], project?: string, reason: string, revision: string, rivals: string[], diff?: string }} Waiting */
/** @typedef {{ commit: string, time: string, heading: string, lines: string[], is_undone: boolean, can_undo: boolean }} Entry */
/** @typedef {{ id: string, name: string, memories: number }} Project */
/** @typedef {{ enabled: boolean, has_broken_settings: boolean, memories: number, projects: number, review: number, last_sync?: string, extractor: string, model: string, tokens_today: number, tokens_per_day: number, problems: { message: string, hint: string }[] }} Status */
/** @typedef {{ status: Status, projects: Project[], previews: { id: string, lines: string[] }[], waiting: Waiting[], more_waiting: number, history: Entry[], has_more_history: boolean }} State */
/** @typedef {{ lines: string[], undo?: string, is_partial?: boolean, action?: string }} Receipt */
/** @typedef {(request: Record<string, unknown>) => Promise<void>} Act */
/** @typedef {{ t: Translate, state: State, act: Act }} Props */

/** @type {any} */ (window).__ModuleLoader__.load({
  id: 'dsh-memory',
  factory: (/** @type {(name: 'react') => typeof import('react')} */ require) => {
    const { createElement: h, useEffect, useRef, useState } = require('react')

    // `install` fills this in from the catalogue: by language, the messages whose ids start with `plugin-`.
    const WORDS = {}

    /** The second half of a double click comes within this time, and must not hit what has slid under the pointer. */
    const SETTLE_MS = 600
    const POLL_MS = 1000
    const NOTICE_MS = 8000

    const STYLE = `
      .dshm { color: var(--dsw-alias-label-primary); font-size: 14px; line-height: 22px; border: 0; margin: 0; padding: 0; min-width: 0 }
      .dshm h3 { font-size: 14px; font-weight: 600; margin: 24px 0 0 }
      .dshm-row { display: flex; gap: 8px; align-items: center; padding: 12px 0; border-bottom: 1px solid var(--dsw-alias-border-l2) }
      .dshm-row > :first-child { flex: 1; min-width: 0; overflow-wrap: anywhere; white-space: pre-wrap }
      .dshm small { display: block; font-size: 12px; line-height: 18px; color: var(--dsw-alias-label-tertiary) }
      .dshm button, .dshm select { font: inherit; color: inherit; background: var(--dsw-alias-bg-layer-1, transparent); cursor: pointer;
        border: 1px solid var(--dsw-alias-border-l2); border-radius: 16px; padding: 4px 14px; white-space: nowrap; max-width: 200px }
      .dshm button:hover { background: var(--dsw-alias-interactive-bg-hover) }
      .dshm button:disabled { opacity: .5; cursor: default }
      .dshm :focus-visible { outline: 2px solid var(--dsw-alias-label-primary); outline-offset: 2px }
      .dshm .dshm-danger, .dshm [role=alert] { color: var(--dsw-alias-state-error-primary, #d33) }
      .dshm [role=switch] { width: 40px; height: 22px; padding: 2px; border: 0; background: var(--dsw-alias-label-tertiary) !important }
      .dshm [role=switch][aria-checked=true] { background: var(--dsw-alias-state-success-primary, #2a7) !important }
      .dshm [role=switch]::before { content: ''; display: block; width: 18px; height: 18px; border-radius: 9px; background: #fff }
      .dshm [role=switch][aria-checked=true]::before { margin-left: 18px }
      .dshm pre, .dshm-answer { margin: 0; font: 12px/18px ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere }
      .dshm-answer { color: var(--dsw-alias-label-secondary, inherit); padding: 4px 0 }
      .dshm-receipt, .dshm-toast { padding: 8px 14px; border-radius: 10px; font-size: 13px; outline: none !important;
        background: var(--dsw-alias-bg-layer-1, Canvas); border: 1px solid var(--dsw-alias-border-l2); max-height: 40vh; overflow: auto }
      .dshm-receipt { position: sticky; top: 0; z-index: 1 }
      .dshm-toast { flex: none; box-sizing: border-box; width: calc(100% - 32px); max-width: 720px; margin: 0 auto 8px }`

    /**
     * @param {Translate} t
     * @param {string} method
     * @param {object} params
     */
    async function call(t, method, params) {
      const body = JSON.stringify({ method, params: { ...params, language: t('language') } })
      const { result, error, missing } = await (await fetch('api/dsh-memory', { method: 'POST', body })).json()
      if (error) throw Object.assign(new Error(missing ? t('missing', { bin: missing }) : error), { missing })
      return result
    }

    const when = (/** @type {string} */ time) => new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' })

    /**
     * A line of the page: words on the left, controls on the right.
     * @param {string} key
     * @param {import('react').ReactNode} title
     * @param {string[]} remarks
     * @param {import('react').ReactNode[]} controls
     */
    const row = (key, title, remarks, ...controls) =>
      h('div', { key, className: 'dshm-row' }, h('div', null, title, ...remarks.map((remark) => h('small', null, remark))), ...controls)

    /**
     * @param {string} label
     * @param {() => unknown} onClick
     * @param {object} [more]
     */
    const button = (label, onClick, more) => h('button', { type: 'button', onClick, ...more }, label)

    /** @param {Props} props */
    function Overview({ t, state: { status }, act }) {
      const [isSyncing, setSyncing] = useState(false)
      const sync = () => isSyncing || (setSyncing(true), act({ action: 'sync' }).finally(() => setSyncing(false)))
      const toggle = (/** @type {string} */ label, /** @type {string} */ action, /** @type {boolean} */ on) =>
        button('', () => act({ action, on: !on }), { role: 'switch', 'aria-checked': on, 'aria-label': label })
      const { memories, projects, review } = status
      const problems = status.problems.map(({ message, hint }) => h('p', { role: 'alert' }, message, h('small', null, hint)))
      if (status.has_broken_settings) return h('section', null, row('use', t('use'), [t('broken')]), ...problems)
      const cost = { model: status.model, cap: status.tokens_per_day.toLocaleString(), spent: status.tokens_today.toLocaleString() }
      const lastSync = t('last-sync', { time: status.last_sync ? when(status.last_sync) : t('never') })
      return h('section', null,
        row('use', t('use'), [t('use-hint')], toggle(t('use'), 'enable', status.enabled)),
        row('model', t('model'), [t('model-hint', cost)], toggle(t('model'), 'use_model', status.extractor !== 'rules')),
        row('sync', t('counts', { memories, projects, review }), [lastSync], button(t(isSyncing ? 'syncing' : 'sync'), sync, { disabled: !status.enabled })),
        ...problems)
    }

    /** @param {Props} props */
    function Review({ t, state: { previews, waiting, more_waiting }, act }) {
      const preview = (/** @type {State['previews'][0]} */ { id, lines }) =>
        row(`preview ${id}`, h('div', null, t('preview', { id }), h('pre', null, lines.join('\n'))), [],
          ...[true, false].map((apply) => button(t(apply ? 'apply' : 'discard'), () => act({ action: 'preview', id, apply }))))
      const item = (/** @type {Waiting} */ { id, text, project, reason, revision, decisions, rivals, diff }) => {
        const remarks = [`${project ?? t('global')} · ${reason}`, ...rivals.map((text) => t('in-force', { text }))]
        const buttons = decisions.map((decision) => button(t(decision), () => act({ action: 'decide', id, decision, revision })))
        return row(id, h('div', null, text, diff && h('pre', null, diff)), remarks, ...buttons)
      }
      if (!waiting.length && !previews.length) return null
      return h('section', null, h('h3', null, t('review')), previews.map(preview), waiting.map(item),
        more_waiting > 0 && h('small', null, t('more-waiting', { count: more_waiting })))
    }

    /** @param {Props} props */
    function History({ t, state: { history, has_more_history }, act }) {
      const item = (/** @type {Entry} */ { commit, time, heading, lines, is_undone, can_undo }) =>
        row(commit, heading, [when(time), ...lines], is_undone && h('small', null, t('undone')),
          can_undo && button(t('undo'), () => act({ action: 'undo', commit }), { 'aria-label': `${t('undo')}: ${heading}` }))
      return h('section', null, h('h3', null, t('history')), history.map(item),
        h('small', null, history.length ? has_more_history && t('more-history') : t('no-history')))
    }

    /** @param {Props} props */
    function Clear({ t, state: { projects }, act }) {
      const [project, choose] = useState('')
      const [asking, ask] = useState(false)
      const opener = useRef(/** @type {HTMLButtonElement | null} */ (null))
      const close = () => (ask(false), opener.current?.focus())
      const clear = () => act({ action: 'clear', project: project || null }).then(close)
      const onChange = (/** @type {import('react').ChangeEvent<HTMLSelectElement>} */ event) => choose(event.target.value)
      const options = projects.map(({ id, name, memories }) => h('option', { key: id, value: id }, `${name} (${memories})`))
      const what = project ? (projects.find(({ id }) => id === project)?.name ?? project) : t('everything')
      return h('section', null,
        row('clear', t('clear'), [t('clear-hint')],
          h('select', { 'aria-label': t('what'), value: project, onChange }, h('option', { value: '' }, t('everything')), options),
          button(t('clear'), () => ask(true), { ref: opener, className: 'dshm-danger' })),
        h('div', { 'aria-live': 'polite' },
          asking && row('ask', t('confirm', { what }), [], button(t('cancel'), close, { autoFocus: true }), button(t('yes'), clear, { className: 'dshm-danger' }))))
    }

    /** @param {{ t: Translate }} props */
    function Page({ t }) {
      const [state, setState] = useState(/** @type {State | undefined} */ (undefined))
      const [receipt, setReceipt] = useState(/** @type {Receipt} */ ({ lines: [] }))
      // Until an action has settled, clicks are dropped, and keys until it is answered.
      // Disabling the buttons would take the keyboard's focus away.
      const [isLocked, setLocked] = useState(false)
      const isAnswered = useRef(true)
      const outcome = useRef(/** @type {HTMLDivElement | null} */ (null))

      /** @param {Record<string, unknown>} request */
      const send = async (request) => {
        try {
          const answer = await call(t, 'page', request)
          setState(answer.state)
          setReceipt({ ...answer.receipt, action: request.action })
        } catch (failure) {
          setReceipt({ lines: [/** @type {Error} */ (failure).message], is_partial: true })
          // What has changed since it was shown is shown anew.
          await call(t, 'page', { action: 'state' }).then((answer) => setState(answer.state), () => {})
        }
      }
      /** @type {Act} */
      const act = async (request) => {
        setLocked(true)
        const [sent, settled] = [send(request), new Promise((wake) => setTimeout(wake, SETTLE_MS))]
        // A sync may take minutes, and the rest of the page goes on working.
        const answered = request.action === 'sync' ? Promise.resolve() : sent
        isAnswered.current = false
        answered.then(() => (isAnswered.current = true)).then(() => settled).then(() => setLocked(false))
        await sent
      }
      useEffect(() => void send({ action: 'state' }), [])
      // The button that had the focus may have gone with its row.
      useEffect(() => void (document.activeElement === document.body && outcome.current?.focus()), [receipt])

      const { lines, undo, is_partial, action } = receipt
      const undoButton = undo && button(t(action === 'clear' ? 'restore' : 'undo'), () => act({ action: 'undo', commit: undo }))
      const said = { key: 'receipt', ref: outcome, tabIndex: -1, className: 'dshm-row dshm-receipt', role: is_partial ? 'alert' : 'status' }
      const sections = state?.projects ? [Overview, Clear, Review, History] : [Overview]
      const onClickCapture = (/** @type {import('react').MouseEvent} */ event) => isLocked && (event.detail > 0 || !isAnswered.current) && event.stopPropagation()
      return h('div', { className: 'dshm', role: 'group', 'aria-disabled': isLocked, onClickCapture },
        lines.length > 0 && h('div', said, h('div', null, lines.join('\n')), undoButton),
        state ? sections.map((section) => h(section, { key: section.name, t, state, act })) : !lines.length && t('loading'))
    }

    /**
     * This chat's notices, for a few seconds each. Before its first turn it also has the answer of /memory.
     * @param {{ t: Translate, sessionId: string, session?: { blank?: boolean } }} props
     */
    function Notices({ t, sessionId, session }) {
      const [lines, setLines] = useState(/** @type {string[]} */ ([]))
      const [answer, setAnswer] = useState('')
      useEffect(() => {
        let [after, hideAt, isShown] = [/** @type {number | null} */ (null), 0, true]
        const poll = async () => {
          const broken = (/** @type {any} */ failure) => failure.missing && { lines: [failure.message] }
          const news = !document.hidden && (await call(t, 'notices', { after, session: sessionId }).catch(broken))
          if (!isShown) return
          after = news?.last ?? after
          if (news?.answer) setAnswer(news.answer)
          if (news?.lines?.length) hideAt = Date.now() + NOTICE_MS
          setLines((old) => (Date.now() > hideAt ? (old.length ? [] : old) : [...new Set([...old, ...(news?.lines ?? [])])].slice(-5)))
        }
        const timer = setInterval(poll, POLL_MS)
        poll()
        return () => ((isShown = false), clearInterval(timer), setLines([]), setAnswer(''))
      }, [sessionId])
      const hasAnswer = answer && session?.blank
      if (!lines.length && !hasAnswer) return null
      return h('div', { className: 'dshm dshm-row dshm-toast', role: 'status' },
        h('div', null, lines.join('\n'), hasAnswer && h('pre', null, answer)), hasAnswer && button(t('close'), () => setAnswer('')))
    }

    /**
     * DSH's own row shows only the start of an answer.
     * @param {{ t: Translate, node: { args?: string, outcome: { text?: string } | null } }} props
     */
    const Answer = ({ t, node }) => h('pre', { className: 'dshm-answer' }, h('b', null, `/memory ${node.args?.trim() ?? ''}\n`), node.outcome?.text ?? t('loading'))

    return {
      inject: ['slots', 'locale'],
      apply(/** @type {any} */ ctx) {
        // With both the npm package and `install dsh`, this file is loaded twice.
        const mark = Symbol.for('dsh-memory page')
        if (mark in window) return
        ctx.effect(() => (Reflect.set(window, mark, true), () => Reflect.deleteProperty(window, mark)))
        ctx.effect(() => ctx.locale.register('dsh-memory', WORDS))
        ctx.effect(() => {
          const style = document.head.appendChild(Object.assign(document.createElement('style'), { textContent: STYLE }))
          return () => style.remove()
        })
        const fill = (/** @type {string} */ name, /** @type {object} */ options, /** @type {Function} */ component) =>
          ctx.slots.inject(name, () => ctx.slots.register({ name, locale: 'dsh-memory', ...options }, component))
        const t = ctx.locale.bind('dsh-memory')
        fill('settings.section', { id: 'memory', order: 40, label: () => t('nav') }, Page)
        fill('conversation.input.dock', { id: 'memory', order: 100 }, Notices)
        fill('conversation.chat.commandview', { key: 'memory' }, Answer)
      },
    }
  },
})
