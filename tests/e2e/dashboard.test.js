import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { request } from 'node:http'
import { join } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { CHROMIUM, screenshot } from './browser.js'
import { furnish, importRecords, open, serve, writeSession } from './dashboard.js'
import { Home, needs } from './home.js'

const options = needs({ Chromium: CHROMIUM })
const HOSTILE = `</textarea>"'><script>alert(1)</script><img src=//x.invalid onerror=alert(2)> [a](javascript:alert(3)) ![b](http://x.invalid/b.png) \u202e`

test('memories are added, found, edited, pinned, archived and restored, and hostile text stays text', options, async (t) => {
  const home = new Home(t)
  home.memory('init')
  const { page, url, faults, press, follow, shows } = await open(t, home)
  await shows('Nothing is remembered yet')
  await follow('Add a memory')
  await page.getByRole('textbox').first().fill(`Zanzibar ${HOSTILE}`)
  for (const name of ['tags', 'key']) await page.locator(`[name=${name}]`).fill(HOSTILE)
  await page.keyboard.press('Control+Enter')
  await shows('Why it is here')
  await shows('<script>alert(1)</script>')
  const [{ id }] = home.memory('list')

  home.memory('remember', 'Carts stay in Postgres', '--type', 'decision', '--project', `/srv/${HOSTILE.replaceAll('/', '')}`)
  await page.goto(url.origin)
  await page.keyboard.press('/')
  await page.keyboard.type('postg')
  await shows('1 memory')
  await page.keyboard.press('ArrowDown')
  assert.equal(await page.locator(':focus').textContent(), 'Carts stay in Postgres')
  await page.getByLabel('Type').selectOption('fact')
  await shows('No memory matches')
  await page.goto(url.origin)
  await page.getByLabel('Project').selectOption({ label: 'shop-api (1)' })
  await shows('1 memory')
  await press('Pin')
  await shows('Pinned')
  assert.match(await page.locator(':focus').textContent(), /Zanzibar/)
  await press('Unpin')
  await press('Archive')
  await shows('No memory matches')
  await page.getByLabel('Status').selectOption('archived')
  await press('Restore')
  await shows('Restored.')
  assert.deepEqual(home.memory('list').map(({ pinned }) => pinned), [false])

  await page.goto(`${url.origin}/edit?id=${id}`)
  home.memory('edit', id, '--text', 'Changed elsewhere', '--pin')
  await page.getByRole('textbox').first().fill(`Typed here ${HOSTILE}`)
  await press('Save')
  await shows('has changed since the page was loaded')
  await shows('Changed elsewhere')
  assert.deepEqual([home.texts(), await page.getByRole('textbox').first().inputValue()], [['Changed elsewhere'], `Typed here ${HOSTILE}`])
  // The browser reports the status of that refusal.
  assert.match(faults.splice(0).join('\n'), /^[^\n]*409[^\n]*$/)
  await press('Save')
  await shows('Saved.')
  assert.equal(home.memory('show', id).pinned, true)
  await page.locator('a[href^="/commit"]', { hasText: 'Edit' }).first().click()
  assert.deepEqual([(await page.locator('del').first().textContent()).slice(0, 7), (await page.locator('ins').first().textContent()).slice(0, 5)], ['Changed', 'Typed'])
  await press('Undo')
  await shows('Undone.')
  assert.deepEqual([home.texts(), faults], [['Changed elsewhere'], []])
})

test('reviews, previews, a prompt, a sync and a clear', options, async (t) => {
  const home = new Home(t)
  home.memory('init')
  for (const key of ['a', 'b', 'c']) home.memory('remember', `Old ${key}`, '--key', key)
  importRecords(home, ['a', 'b', 'c'].map((key) => ({ text: `New ${key} ${HOSTILE}`, key, evidence: HOSTILE, source: { agent: HOSTILE, session: HOSTILE } })))
  home.memory('remember', 'The on-call phone is +1 415 555 0132', '--type', 'observation')
  mkdirSync(join(home.root, 'skills/seed'))
  writeFileSync(join(home.root, 'skills/seed/SKILL.md'), `---\ndescription: Seed it\n---\n${HOSTILE}`)
  writeFileSync(join(home.root, 'handbook/<img src=x>.md'), '---\ntype: rumour\n---\nx')
  writeSession(home, 'one', 'Remember that staging is wiped on Sundays.')
  for (const name of ['kept', HOSTILE]) home.memory('sync', '--idle', '0', '--preview', name)
  const { page, url, faults, press, follow, shows } = await open(t, home)

  await follow('Review')
  const card = (text) => page.getByRole('article').filter({ hasText: text })
  for (const [text, button] of [['New a', 'Replace'], ['New b', 'Coexist'], ['New c', 'Reject'], ['on-call', 'Approve'], ['Seed it', 'Approve'], ['kept', 'Apply'], ['Preview', 'Discard']]) {
    await press(button, card(text))
    await card(text).waitFor({ state: 'detached' })
  }
  await shows('Nothing waits for you')
  const learned = ['New a', 'New b', 'Old b', 'Old c', 'The o', 'stagi']
  assert.deepEqual(home.texts().map((text) => text.slice(0, 5)), learned)

  await follow('Try a prompt')
  await page.getByLabel('Prompt').fill(`what is the on-call phone for staging? ${HOSTILE.slice(0, 14)}`)
  await press('Try it')
  await shows('Left out')
  assert.deepEqual((await page.locator('pre').allTextContents()).map((block) => /on-call/.test(block)), [true, false])
  assert.equal(await page.locator('pre').last().textContent(), home.memory('brief').block)
  await page.getByLabel('Prompt').fill('when is staging wiped?')
  await press('Try it')
  await shows('The brief has it already')
  assert.deepEqual(await page.locator('.rows code').allTextContents(), ['staging', 'wiped'])

  await page.goto(`${url.origin}/?type=skill`)
  await follow('Seed it')
  await press('Remove')
  await shows('No skills here')

  await follow('Health')
  await shows('<img src=x>.md is not read')
  writeSession(home, 'two', 'Remember that invoices have no gaps.')
  await press('Sync now')
  await shows('Learned 1 memory')
  await press('Undo')
  await shows('Undone.')

  await follow('History')
  await follow('Clear…')
  await page.getByLabel('What to clear').selectOption('everything')
  await press('Continue')
  assert.equal(home.texts().length, learned.length)
  await press('Clear 8 memories')
  await shows('Cleared')
  assert.deepEqual(home.texts(), [])
  await press('Restore', page.locator('.rows'))
  await shows('Undone.')
  assert.equal(home.texts().length, learned.length)

  await press('中文')
  await shows('历史')
  await page.getByRole('button', { name: '主题' }).click()
  await page.locator('html[lang=zh-Hans][data-theme=light]').waitFor()

  home.memory('export', 'capsule', '--include-text', '-o', join(home.path, 'capsule.html'))
  const capsule = pathToFileURL(join(home.path, 'capsule.html')).href
  await page.goto(capsule)
  await page.getByText('<script>alert(1)</script>').first().waitFor()
  await screenshot(page, 'capsule')
  assert.deepEqual(faults, [capsule])
})

test('every page fits both widths, in both themes and languages', options, async (t) => {
  const home = new Home(t)
  const { carts } = furnish(home)
  const { page, url, faults, press } = await open(t, home, { viewport: { width: 1100, height: 760 } })
  const pages = {
    memories: '/', memory: `/memory?id=${carts.id}`, edit: `/edit?id=${carts.id}`, review: '/review', history: '/history',
    commit: '/commit?id=HEAD~4', clear: '/clear?what=everything', try: '/try?prompt=Is+the+checkout+test+flaky+on+staging', health: '/health',
  }
  for (const [width, colorScheme] of [[1100, 'light'], [360, 'dark'], [1100, 'dark'], [360, 'light']]) {
    await page.setViewportSize({ width, height: 760 })
    await page.emulateMedia({ colorScheme })
    if (width === 1100 && colorScheme === 'dark') await press('中文')
    for (const [name, path] of Object.entries(pages)) {
      await page.goto(url.origin + path)
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${name} at ${width}`)
      await screenshot(page, `${name}-${width}-${colorScheme}`)
    }
  }
  assert.deepEqual(faults, [])
})

test('only our own pages in the browser that has the address get in, and a GET changes nothing', async (t) => {
  const home = new Home(t)
  const { carts } = furnish(home)
  const url = await serve(home)
  const ask = (path, headers, body) => new Promise((answered, failed) => {
    const all = { 'content-type': 'application/x-www-form-urlencoded', ...headers }
    request(url.origin + path, { method: body ? 'POST' : 'GET', headers: all, agent: false }, (it) => answered(it.resume())).on('error', failed).end(body)
  })
  const status = async (...request) => (await ask(...request)).statusCode
  const { headers } = await ask(`/${url.search}`)
  assert.match(headers['set-cookie'][0], /HttpOnly; SameSite=Strict/)
  assert.match(headers['content-security-policy'], /^default-src 'none'/)
  const cookie = headers['set-cookie'][0].split(';')[0]
  const ours = { cookie, origin: url.origin }
  const state = () => [execFileSync('git', ['rev-parse', 'HEAD'], { cwd: home.root, env: home.env }), home.memory('runs'), home.memory('show', carts.id)]
  const before = state()

  assert.deepEqual([await status('/'), await status('/?token=0'), await status('/', { cookie: `${cookie}0` })], [401, 401, 401])
  assert.equal(await status(`/${url.search}`, { host: `rebound.invalid:${url.port}` }), 403)
  for (const origin of [{}, { origin: 'null' }, { origin: 'http://127.0.0.1:1' }]) assert.equal(await status('/clear', { cookie, ...origin }, 'what=everything'), 403)
  assert.equal(await status('/new', ours, `text=${'x'.repeat(1 << 20)}`), 413)
  assert.equal(await status('/memory', ours, `id=${carts.id}&revision=old&action=archive`), 409)
  assert.deepEqual([await status('/undo?commit=HEAD', ours), await status('/sync', ours), await status('/nowhere', ours)], [405, 405, 404])
  for (const path of ['/?q=carts', '/clear?what=everything', '/new?text=x', '/try?prompt=carts+in+Postgres', '/health']) assert.equal(await status(path, ours), 200)
  assert.equal((await ask('/preferences', ours, 'theme=dark&back=//elsewhere.invalid')).headers.location, '/')
  assert.deepEqual(state(), before)
})
