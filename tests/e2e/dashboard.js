// A running dashboard, and a store that looks lived in.
import assert from 'node:assert/strict'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { launch } from './browser.js'
import { until } from './home.js'

export async function serve(home, cwd) {
  const running = home.start(home.binary, ['ui', '--no-open'], { cwd })
  return new URL(await until(() => running.stdout.match(/^(\S+)\n/)?.[1], 'the address'))
}

/** A page that is logged in. `faults` gathers console errors, dialogs and requests to anywhere else. */
export async function open(test, home, { cwd, ...options } = {}) {
  const [url, faults] = [await serve(home, cwd), []]
  const page = await (await launch(test, home)).newPage(options)
  page.setDefaultTimeout(10_000)
  page.on('console', (message) => ['error', 'warning'].includes(message.type()) && faults.push(message.text()))
  page.on('pageerror', (error) => faults.push(error.message))
  page.on('dialog', (dialog) => (faults.push('a dialog'), dialog.dismiss()))
  page.on('request', (request) => request.url().startsWith(url.origin) || faults.push(request.url()))
  await page.goto(url.href)
  const press = (name, within = page) => within.getByRole('button', { name, exact: true }).first().click()
  const follow = (name) => page.getByRole('link', { name }).first().click()
  const shows = (text) => page.locator('main').getByText(text).first().waitFor()
  return { page, url, faults, press, follow, shows }
}

export function importRecords(home, records) {
  writeFileSync(join(home.path, 'records.jsonl'), records.map((record) => `${JSON.stringify(record)}\n`).join(''))
  home.memory('import', join(home.path, 'records.jsonl'))
}

export function writeSession(home, id, prompt, ageMs = 60_000) {
  const [folder, time] = [join(home.dshHome, 'sessions/--shop--', id), Date.now() - ageMs]
  const message = { id: `${id}-1`, source: { kind: 'user' }, content: [{ type: 'text', text: prompt }] }
  const rows = [
    { type: 'session', version: 4, id, createdAt: time, cwd: home.project },
    { type: 'turn/start', seq: 0, time, data: { turn: 1 } },
    { type: 'user/message', seq: 1, time, data: message },
    { type: 'turn/end', seq: 2, time, data: { turn: 1 } },
  ]
  mkdirSync(folder, { recursive: true })
  writeFileSync(join(folder, 'session.v4.jsonl'), rows.map((row) => `${JSON.stringify(row)}\n`).join(''))
}

export function furnish(home) {
  const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString()
  const billing = '/srv/billing'
  home.memory('init')
  importRecords(home, [
    ['Amounts are integers, in cents. Never use floats for money.', 'constraint', 22, billing],
    ['Invoices are numbered per legal entity, without gaps.', 'fact', 16, billing],
    ['Answer briefly, and show the diff before the explanation.', 'preference', 16],
    ['The checkout test is flaky when the clock is frozen; see `tests/clock.ts`.', 'observation', 9, home.project],
    ['对账任务每天凌晨两点运行，失败时不要自动重试。', 'constraint', 9, billing],
    ['To seed the database, run `make seed` after the migrations.', 'procedure', 9, home.project],
    ['Staging is wiped every Sunday night.', 'fact', 4, home.project],
  ].map(([text, type, days, project]) => ({ text, type, created_at: daysAgo(days), project, scope: project ? 'project' : 'global' })))
  home.memory('remember', 'Carts are kept in Redis.', '--key', 'carts.storage', '--type', 'decision')
  const carts = home.memory('remember', "Carts stay in Postgres with an `expires_at` column; ops won't run Redis.", '--key', 'carts.storage', '--type', 'decision', '--tag', 'storage')
  home.memory('remember', 'Releases go out on Tuesdays.', '--key', 'release.day', '--pin')
  importRecords(home, [{ text: 'Releases go out on Thursdays, after the freeze.', key: 'release.day' }])
  home.memory('remember', 'The on-call phone is +1 415 555 0132.')
  writeSession(home, 'session-69f32b6f', 'Fix the lockfile. From now on use pnpm, not npm.')
  assert.equal(home.memory('sync', '--idle', '0').added, 1)
  return { carts }
}
