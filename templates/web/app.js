// Search as you type, and the keys. Every page also works without scripts.
import { watchActions } from './actions.js'
import { keepDraft, keepThrough } from './drafts.js'

const formAt = (/** @type {string} */ selector) => /** @type {HTMLFormElement | null} */ (document.querySelector(selector))
const [filters, draft, trial, preferences] = ['#filters', 'form.draft', '#try', '.preferences'].map(formAt)
const search = filters?.querySelector('input')
let latestRequest = 0

/** @param {FormData} data */
const filledIn = (data) => new URLSearchParams([...data].filter(([, value]) => value).map(([name, value]) => [name, String(value)]))

/**
 * Takes the results from another page. `showWhole` is for one that has none, and says what is wrong.
 * @param {string} address
 * @param {RequestInit} options
 * @param {() => void} showWhole
 */
async function showResults(address, options, showWhole) {
  const request = ++latestRequest
  const text = await fetch(address, options).then((response) => response.text(), () => '')
  if (request !== latestRequest) return
  const results = new DOMParser().parseFromString(text, 'text/html').querySelector('#results')
  if (results) document.querySelector('#results')?.replaceWith(results)
  else showWhole()
}

/** @param {HTMLFormElement} form */
async function filter(form) {
  const query = filledIn(new FormData(form))
  const address = `/?${query}`
  history.replaceState(history.state, '', address)
  sessionStorage.setItem('list', address)
  document.querySelector('#add')?.setAttribute('href', `/new?${new URLSearchParams({ project: query.get('project') ?? '' })}`)
  await showResults(address, {}, () => location.assign(address))
}

/** @param {HTMLFormElement} form */
const tryPrompt = (form) => showResults('/try', { method: 'POST', body: filledIn(new FormData(form)) }, () => form.submit())

/** @param {number} step */
function moveFocus(step) {
  const links = rowLinks()
  const row = document.activeElement?.closest('.rows li')
  const next = links[links.findIndex((link) => row?.contains(link)) + step] ?? (step < 0 ? search : null)
  next?.focus()
}

const rowLinks = () => /** @type {HTMLElement[]} */ ([...document.querySelectorAll('.rows a.text')])

// From now on a reload asks for the page alone: it repeats no action, and no notice of one.
history.replaceState(history.state, '', document.body.dataset.address)
watchActions()
if (preferences) keepThrough(preferences)
if (draft && keepDraft(draft) && trial) tryPrompt(trial)
trial?.addEventListener('submit', (event) => (event.preventDefault(), tryPrompt(trial)))

if (filters) sessionStorage.setItem('list', location.pathname + location.search)
document.querySelector('#to-the-list')?.setAttribute('href', sessionStorage.getItem('list') ?? '/')

// The server would refuse a larger request unread, and the text would be lost.
document.querySelector('textarea')?.addEventListener('input', ({ target }) => {
  const area = /** @type {HTMLTextAreaElement} */ (target)
  const message = document.documentElement.lang === 'en' ? 'This is too long.' : '内容过长。'
  area.setCustomValidity(new Blob([area.value]).size > 250_000 ? message : '')
})

filters?.addEventListener('input', () => filter(filters))

document.addEventListener('keydown', (event) => {
  const target = /** @type {HTMLElement} */ (event.target)
  const isTyping = target.matches('input, textarea, select')
  const isInList = target === search || target.closest('.rows') !== null
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey
  if (event.isComposing) return
  if (event.key === 'Enter' && hasModifier && isTyping) target.closest('form')?.requestSubmit()
  else if (hasModifier) return
  else if (event.key === '/' && !isTyping && search) search.select()
  else if ((event.key === 'j' && !isTyping) || (event.key === 'ArrowDown' && isInList)) moveFocus(1)
  else if ((event.key === 'k' && !isTyping) || (event.key === 'ArrowUp' && isInList)) moveFocus(-1)
  else return
  event.preventDefault()
})
