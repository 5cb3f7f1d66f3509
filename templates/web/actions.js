// An action is taken once, and the page that follows shows its outcome.

/** The second half of a double click comes within this time, and must not hit what has slid under the pointer. */
const SETTLE_MS = 600
const ROWS = '.rows li, main > article'

const controls = () => [...document.querySelectorAll('main button, main a')]
const rows = () => [...document.querySelectorAll(ROWS)]

/** @param {boolean} isLocked */
function lock(isLocked) {
  // Really disabling a button would take the focus from it, and its value from the form.
  for (const control of controls()) control.ariaDisabled = isLocked ? 'true' : null
}

/** @param {number} row that of the last action, or -1 */
function showOutcome(row) {
  const next = row < 0 ? undefined : (rows()[row] ?? rows().at(-1))
  const target = document.querySelector('[role=alert]') ?? next?.querySelector('a.text, h2[tabindex]') ?? document.querySelector('#receipt')
  if (target instanceof HTMLElement) target.focus()
}

export function watchActions() {
  const { at = 0, row = -1 } = JSON.parse(sessionStorage.getItem('action') ?? '{}')
  sessionStorage.removeItem('action')
  if (at) showOutcome(row)
  lock(Date.now() < at + SETTLE_MS)
  const settled = setTimeout(() => lock(false), at + SETTLE_MS - Date.now())
  addEventListener('pageshow', ({ persisted }) => persisted && location.reload())

  const isLocked = (/** @type {EventTarget | null} */ target) => target instanceof Element && target.closest('[aria-disabled=true]')
  document.addEventListener('click', (event) => isLocked(event.target) && event.preventDefault(), true)
  let isSent = false
  document.addEventListener('submit', (event) => {
    const form = /** @type {HTMLFormElement} */ (event.target)
    if (event.defaultPrevented || form.method !== 'post' || !form.closest('main')) return
    if (isSent) return event.preventDefault()
    isSent = true
    clearTimeout(settled)
    lock(true)
    sessionStorage.setItem('action', JSON.stringify({ at: Date.now(), row: rows().findIndex((it) => it.contains(form)) }))
  })
}
