// Both ways to install the npm packages: with npm from the tarballs, and with DSH by name, from a registry on loopback.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { existsSync, mkdtempSync, readFileSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join, resolve } from 'node:path'
import { after, test } from 'node:test'
import { CHROMIUM, launch } from './browser.js'
import { VERSIONS, executable, setUp } from './dsh.js'
import { BINARY, Home, TARGET, needs, until } from './home.js'
import { startRegistry } from './registry.js'
import { open, openSettings, startWeb } from './web.js'

const PNPM = join(TARGET, 'tools/pnpm-12.31.0/node_modules/.bin/pnpm')
const OFFLINE = { npm_config_offline: 'true', npm_config_registry: 'http://registry.invalid', npm_config_update_notifier: 'false' }

const folder = mkdtempSync(join(tmpdir(), 'dsh-memory-npm-'))
after(() => rmSync(folder, { recursive: true }))
execFileSync('node', ['scripts/package.js', folder, BINARY], { cwd: resolve(import.meta.dirname, '../..') })
const TARBALLS = readdirSync(folder).map((name) => join(folder, name))

test('npm installs the command and runs no script, and hooks outlast the package', async (t) => {
  const home = new Home(t)
  const prefix = join(home.path, 'npm')
  await home.run('npm', ['install', '--global', '--prefix', prefix, '--no-audit', '--no-fund', ...TARBALLS], { env: OFFLINE })
  const packages = join(prefix, 'lib/node_modules')
  for (const name of readdirSync(packages)) assert.equal(JSON.parse(readFileSync(join(packages, name, 'package.json'))).scripts, undefined)
  const command = (...args) => home.run(join(prefix, 'bin/dsh-memory'), args)
  await command('install', 'claude')
  await command('remember', 'Use pnpm')
  assert.equal(await home.start(join(prefix, 'bin/dsh-memory'), ['no-such-command']).ended, 2)

  // The copy follows a newer package.
  const copy = join(home.dshHome, 'dsh-memory-bin')
  for (const [name, text] of [['version', '0.0.1'], ['dsh-memory', 'older']]) writeFileSync(join(copy, name), text)
  await command('status')
  renameSync(prefix, join(home.path, 'moved'))
  const [{ hooks: [hook] }] = JSON.parse(readFileSync(join(home.path, '.claude/settings.json'))).hooks.UserPromptSubmit
  const input = JSON.stringify({ hook_event_name: 'UserPromptSubmit', cwd: home.project, prompt: 'is pnpm in use?' })
  assert.match(execFileSync('sh', ['-c', hook.command], { input, env: home.env, encoding: 'utf8' }), /Use pnpm/)
  assert.deepEqual(home.memory('status').problems, [])
})

async function addBundle(t, home, version, profile) {
  home.memory('uninstall', 'dsh')
  rmSync(home.root, { recursive: true })
  const registry = await startRegistry(t, TARBALLS)
  writeFileSync(join(home.path, '.npmrc'), `registry=${registry}\n`)
  const env = { pnpm_config_update_notifier: 'false', PATH: dirname(PNPM) + delimiter + home.env.PATH }
  await home.run(executable(version), ['plugin', '--profile', profile, 'add', 'dsh-lasting-memory'], { env })
}

for (const version of VERSIONS) {
  test(`${version}: dsh plugin add is a whole install, and does not run twice beside install dsh`, needs({ DSH: executable(version), pnpm: PNPM }), async (t) => {
    const { home, turn } = await setUp(t, version)
    await addBundle(t, home, version, 'headless')
    await turn('Remember that releases go out on Tuesdays.')
    await until(() => existsSync(home.root), 'the store')
    assert.deepEqual(home.memory('status').connected, ['dsh'])
    home.memory('remember', 'Zanzibar holds the access lists', '--type', 'observation')
    for (const installs of [false, true]) {
      if (installs) home.memory('install', 'dsh')
      const [request] = await turn('What is Zanzibar?')
      assert.match(request.system, /releases go out on Tuesdays/)
      assert.equal(request.text.match(/holds the access lists/g).length, 1)
    }
  })
}

test('the bundle has its page in Settings, once', needs({ DSH: executable('0.2.1rc2'), pnpm: PNPM, Chromium: CHROMIUM }), async (t) => {
  for (const installs of [false, true]) {
    const { home } = await setUp(t, '0.2.1rc2')
    await addBundle(t, home, '0.2.1rc2', 'web')
    if (installs) home.memory('install', 'dsh')
    const page = await open(await launch(t, home), await startWeb(home))
    await openSettings(page)
    await page.getByText('Memories: 0').waitFor()
  }
})
