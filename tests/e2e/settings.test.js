import assert from 'node:assert/strict'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { CHROMIUM, doubleClick, launch, screenshot } from './browser.js'
import { importRecords, writeSession } from './dashboard.js'
import { executable, setUp } from './dsh.js'
import { BINARY, needs, until } from './home.js'
import { open, openSettings, send, startWeb } from './web.js'

const options = needs({ DSH: executable('0.2.1rc2'), Chromium: CHROMIUM })

test('the web UI: a chat, /memory, and Settings > Memory', options, async (t) => {
  const { home } = await setUp(t, '0.2.1rc2')
  home.memory('remember', 'Carts stay in Postgres with an expires_at column', '--type', 'decision')
  home.memory('remember', 'Invoices go to billing@acme.example')
  const [url, browser] = [await startWeb(home), await launch(t, home)]
  const page = await open(browser, url)
  await send(page, '/memory list')
  await page.getByText(/Carts stay in Postgres/).first().waitFor()
  await screenshot(page, 'chat-new')
  await send(page, 'From now on use pnpm, not npm. Also remember that releases go out on Tuesdays.')
  await page.locator('.dshm-toast', { hasText: 'Saved to shop-api memory' }).waitFor()
  await until(() => home.texts().length === 3, 'the sync after the session went idle')
  await page.getByText('Learned 1 memory').waitFor()
  await send(page, '/memory search pnpm')
  await page.locator('.dshm-answer', { hasText: 'use pnpm' }).last().waitFor()
  await screenshot(page, 'chat')
  const [toast, input] = [await page.locator('.dshm-toast').boundingBox(), await page.getByRole('textbox').last().boundingBox()]
  assert(toast.y + toast.height <= input.y)

  await openSettings(page)
  await screenshot(page.getByRole('dialog'), 'settings-light')
  const press = async (role, name) => (await page.getByRole(role, { name, exact: true }).focus(), page.keyboard.press('Space'))
  for (const enabled of [false, true]) {
    await press('switch', 'Use memory')
    await page.getByRole('switch', { name: 'Use memory', checked: enabled }).waitFor()
    assert.equal(home.memory('status').enabled, enabled)
  }
  for (const extractor of ['dsh', 'rules']) {
    await press('switch', 'Learn with my model')
    await page.getByRole('switch', { name: 'Learn with my model', checked: extractor === 'dsh' }).waitFor()
    assert.equal(home.memory('status').extractor, extractor)
  }
  await press('button', 'Clear memory')
  await page.getByText('It is not erasure').waitFor()
  await screenshot(page.getByRole('dialog'), 'settings-clear')
  assert.equal(home.texts().length, 3)
  await press('button', 'Yes, clear')
  await page.getByText('Cleared 4 memories').waitFor()
  assert.deepEqual(home.texts(), [])
  await press('button', 'Restore')
  await page.getByText('Memories: 3').waitFor()

  const chinese = await open(browser, url, { locale: 'zh-CN', colorScheme: 'dark' })
  await openSettings(chinese, ['更多', '设置', '记忆'])
  await screenshot(chinese.getByRole('dialog'), 'settings-dark-zh')
  await chinese.getByRole('button', { name: '批准' }).click()
  await chinese.getByText('记忆：4').waitFor()
  await chinese.getByRole('button', { name: /^撤销/ }).first().click()
  await chinese.getByText('记忆：3').waitFor()
  await chinese.getByRole('button', { name: '立即同步' }).click()
  await chinese.getByText('学到 0 条记忆').waitFor()
})

test('off, clear, restore and forget reach the whole request of an open chat', options, async (t) => {
  const { home, provider } = await setUp(t, '0.2.1rc2')
  const { id } = home.memory('remember', 'Indent with tabs', '--type', 'preference')
  home.memory('remember', 'Zanzibar holds the access lists', '--type', 'observation')
  const page = await open(await launch(t, home), await startWeb(home))
  let turns = 0
  const given = async () => {
    Object.assign(provider, { script: [{ text: `Answer ${++turns}.` }], requests: [] })
    await send(page, 'What is Zanzibar?')
    await page.getByText(`Answer ${turns}.`).waitFor()
    return ['with tabs', 'access lists'].filter((words) => provider.requests[0].text.includes(words))
  }
  const both = ['with tabs', 'access lists']
  assert.deepEqual(await given(), both)
  const steps = [
    [['config', 'set', 'enabled', 'false'], []],
    [['config', 'set', 'enabled', 'true'], both],
    [['clear', '--yes'], []],
    [['undo'], both],
    [['forget', id], ['access lists']],
    [['restore', id], both],
  ]
  for (const [command, expected] of steps) {
    home.memory(...command)
    assert.deepEqual(await given(), expected, command.join(' '))
  }

  writeFileSync(join(home.dshHome, 'dsh-memory.toml'), 'enabled = flase')
  assert.deepEqual(await given(), [])
  await page.locator('.dshm-toast', { hasText: 'Memory is broken' }).waitFor()
  await openSettings(page)
  await page.getByText('This is not the same as off').waitFor()
})

test('in Settings a double click acts once, lists say that they are cut, and a sync blocks nothing', options, async (t) => {
  const { home, provider } = await setUp(t, '0.2.1rc2')
  importRecords(home, Array.from({ length: 26 }, (_, at) => ({ text: `Mail person${at}@acme.example` })))
  writeSession(home, 'one', 'Remember that staging is wiped on Sundays.')
  home.memory('sync', '--idle', '0', '--preview', 'x')
  const page = await open(await launch(t, home), await startWeb(home))
  await openSettings(page)
  await page.getByText('6 more will follow').waitFor()
  const button = (name) => page.getByRole('dialog').getByRole('button', { name, exact: typeof name === 'string' })
  for (const [name, apartMs] of [['Approve', 10], ['Approve', 150], ['Reject', 450], [/^Undo:/, 300]]) {
    const before = home.memory('log').length
    await doubleClick(button(name).nth(1), apartMs)
    await page.locator('.dshm[aria-disabled=false] [role=status].dshm-receipt').waitFor()
    assert.equal(home.memory('log').length, before + 1)
  }
  await button('Discard').click()
  await page.getByText('will not be learned').waitFor()

  let answer
  provider.script = [() => new Promise((resolve) => (answer = resolve))]
  await page.getByRole('switch', { name: 'Learn with my model' }).click()
  await page.getByRole('switch', { name: 'Learn with my model', checked: true }).waitFor()
  writeSession(home, 'two', 'rename the zebra module', -2000)
  await button('Sync now').click()
  await until(() => answer, 'the request')
  await page.getByRole('switch', { name: 'Use memory' }).click()
  await page.getByRole('switch', { name: 'Use memory', checked: false }).waitFor()
  answer({ text: '{"memories": []}' })
  await page.getByText('since memory is off').waitFor()
  assert(!home.texts().join().includes('staging'))
})

test('a binary that has moved is called so, in the chat and in Settings', options, async (t) => {
  const { home, provider } = await setUp(t, '0.2.1rc2')
  const patch = join(home.dshHome, 'cordis.patch.yml')
  writeFileSync(patch, readFileSync(patch, 'utf8').replace(BINARY, join(home.path, 'gone')))
  const page = await open(await launch(t, home), await startWeb(home))
  await send(page, 'hello')
  await page.locator('.dshm-toast', { hasText: 'no longer at' }).waitFor()
  await until(() => provider.requests[0]?.text.includes('binary has moved'), 'the note for the agent')
  await openSettings(page)
  await page.getByRole('dialog').getByText('no longer at').waitFor()
})
