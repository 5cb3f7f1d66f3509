// DSH's web UI, with the project as its workspace.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { executable } from './dsh.js'
import { until } from './home.js'

/** The wheel's web profile cannot find one of its own packages without this. */
const RESOLVER = `require('node:module').registerHooks({
  resolve: (name, context, next) => name === '@deepseek-ai/dsh-host-directory-picker'
    ? { shortCircuit: true, url: 'file:///snapshot/node/node_modules/@deepseek-ai/dsh/node_modules/@deepseek-ai/dsh-host-directory-picker-browse/node_modules/' + name + '/lib/index.js' }
    : next(name, context),
})`

const workspacePlugin = (project) => `export const inject = ['workspaceRegistry']
export const apply = (ctx) => ctx.workspaceRegistry.create(${JSON.stringify(project)}).then(() => {})`

export async function startWeb(home) {
  const write = (name, text) => (writeFileSync(join(home.path, name), text), join(home.path, name))
  const rows = [
    { id: 'ui-settings-general', config: { welcomeNoticeVersion: '2026-09-28.1' } },
    { insert: [{ id: 'test-workspace', name: write('workspace.mjs', workspacePlugin(home.project)) }] },
  ]
  const args = ['--profile', 'web', '--patch', write('web.json', JSON.stringify(rows)), '--port', '0', '--no-open']
  const web = home.start(executable('0.2.1rc2'), args, { env: { NODE_OPTIONS: `--require ${write('resolver.cjs', RESOLVER)}` } })
  return until(() => web.output.match(/http:\S+token=\S+/)?.[0], 'the web UI')
}

export async function open(browser, url, options) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 900 }, locale: 'en-US', ...options })
  page.setDefaultTimeout(20_000)
  await page.addInitScript(() => Object.defineProperty(navigator, 'onLine', { get: () => true }))
  await page.goto(url)
  return page
}

export async function send(page, text) {
  await page.getByText('Workspace Write').waitFor()
  await page.getByRole('textbox').last().click()
  await page.keyboard.type(text)
  await page.keyboard.press('Enter')
}

export async function openSettings(page, [more, settings, memory] = ['More', 'Settings', 'Memory']) {
  await page.getByText(more, { exact: true }).last().click()
  await page.getByText(settings, { exact: true }).first().click()
  await page.getByRole('dialog').getByText(memory, { exact: true }).click()
  await page.getByRole('dialog').locator('.dshm-row').first().waitFor()
}
