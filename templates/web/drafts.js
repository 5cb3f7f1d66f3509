// What is typed into a form outlasts a reload, and a trip away and back. It is kept with the revision that it was typed
// against, so that saving it cannot overwrite a change made meanwhile.

/** @param {HTMLFormElement} form */
const fieldsOf = (form) => /** @type {HTMLInputElement[]} */ ([...form.querySelectorAll('input[name], textarea, select')])

/** @param {object | undefined} draft */
const keep = (draft) => history.replaceState({ draft }, '')

/**
 * The form for the theme and the language loads the page anew. Its address, draft, place and focus are carried over.
 * @param {HTMLFormElement} preferences
 */
export function keepThrough(preferences) {
  const carried = JSON.parse(sessionStorage.getItem('carried') ?? 'null')
  sessionStorage.removeItem('carried')
  if (carried) {
    keep(carried.draft)
    const button = /** @type {HTMLElement} */ (preferences.elements.namedItem(carried.button))
    button.focus({ preventScroll: true })
    scrollTo(0, carried.top)
  }
  preferences.addEventListener('submit', ({ submitter }) => {
    preferences.back.value = location.pathname + location.search
    sessionStorage.setItem('carried', JSON.stringify({ draft: history.state?.draft, button: submitter?.getAttribute('name'), top: scrollY }))
  })
}

/**
 * Returns whether there was a draft.
 * @param {HTMLFormElement} form
 */
export function keepDraft(form) {
  const property = (/** @type {HTMLInputElement} */ field) => (field.type === 'checkbox' ? 'checked' : 'value')
  const save = () => keep(Object.fromEntries(fieldsOf(form).map((field) => [field.name, field[property(field)]])))
  const draft = history.state?.draft ?? {}
  for (const field of fieldsOf(form)) if (field.name in draft) Object.assign(field, { [property(field)]: draft[field.name] })
  // A form that has come back with a problem holds what was typed.
  if (form.querySelector('.problem')) save()
  form.addEventListener('input', save)
  return Object.keys(draft).length > 0
}
