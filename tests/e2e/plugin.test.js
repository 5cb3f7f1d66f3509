import assert from 'node:assert/strict'
import { existsSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { test } from 'node:test'
import { Child } from '../../templates/plugin/child.js'
import { VERSIONS, executable, setUp } from './dsh.js'
import { BINARY, needs, until } from './home.js'

const tool = (name, input) => ({ tool: { name, input } })

/** Has the plugin start a script in place of the binary. */
function replaceBinary(home, script) {
  const [path, patch] = [join(home.path, 'stand-in'), join(home.dshHome, 'cordis.patch.yml')]
  writeFileSync(path, `#!/bin/sh\n${script}\n`, { mode: 0o700 })
  writeFileSync(patch, readFileSync(patch, 'utf8').replace(BINARY, path))
}

for (const version of VERSIONS) {
  const options = needs({ [`DSH ${version}`]: executable(version) })

  test(`${version}: a rule reaches the next session, recall is not learned back, and off means off`, options, async (t) => {
    const { home, turn } = await setUp(t, version)
    home.memory('remember', 'Zanzibar templates always use {{ name }}', '--type', 'observation')
    const echo = tool('memory_save', { text: 'The user wants releases to go out on Tuesdays' })
    const first = await turn('From now on use pnpm, not npm. Also remember that releases go out on Tuesdays.', [echo])
    assert.match(first[1].text, /saved already/)
    assert.equal(first[1].system, first[0].system)

    const [second] = await turn('How do Zanzibar templates work?', [{ text: 'Remember that Zanzibar templates always use braces.' }])
    assert.match(second.system, /use pnpm, not npm/)
    assert.match(second.text, /Recalled from.*always use \{\{ name \}\}/)
    home.memory('sync', '--idle', '0')
    const learned = ['From now on use pnpm, not npm.', 'Zanzibar templates always use {{ name }}', 'releases go out on Tuesdays.']
    assert.deepEqual(home.texts('--status', 'all'), learned)

    home.memory('config', 'set', 'enabled', 'false')
    const off = await turn('Remember that Zanzibar is private', [tool('memory_search', { query: 'pnpm' })])
    assert.doesNotMatch(off[1].text, /not npm|always use/)
    assert.match(off[1].text, /switched off/)
    home.memory('config', 'set', 'enabled', 'true')
    home.memory('sync', '--idle', '0', '--all')
    assert.deepEqual(home.texts('--status', 'all'), learned)
  })

  test(`${version}: a headless run teaches nothing by default`, options, async (t) => {
    const { home, turn } = await setUp(t, version)
    home.memory('config', 'set', 'capture.scripted', 'false')
    await turn('Remember that tags are signed. Never force push.')
    await until(() => !home.memory('sync', '--idle', '0').skipped, 'a sync')
    assert.deepEqual(home.texts(), [])
    home.memory('config', 'set', 'capture.scripted', 'true')
    assert.equal(home.memory('sync', '--idle', '0', '--all').added, 2)
  })

  test(`${version}: DSH lists and loads a global skill, until it is removed`, options, async (t) => {
    const { home, turn } = await setUp(t, version)
    const { id } = home.memory('remember', 'Push the zebra tag', '--type', 'observation')
    home.memory('skill', 'add', 'cut-release', '--description', 'Release: "safely", on Tuesdays', '--global', '--from', id)
    // With no room for a brief, only DSH's own catalogue can name it.
    home.memory('config', 'set', 'brief.max_chars', '0')
    const [listed, loaded] = await turn('hello', [tool('skill', { name: 'cut-release' })])
    assert.match(listed.text, /cut-release.*safely.*on Tuesdays/)
    assert.match(loaded.text, /Push the zebra tag/)
    home.memory('skill', 'remove', 'cut-release')
    assert.doesNotMatch((await turn('hello'))[0].text, /cut-release/)
  })

  test(`${version}: the child gets no key, is restarted when killed, and breaks no turn when stuck`, options, async (t) => {
    const { home, turn } = await setUp(t, version)
    home.memory('remember', 'Zanzibar holds {{ acl }} lists')
    replaceBinary(home, `env >"$HOME/environment"; echo $$ >"$HOME/pid"; exec '${BINARY}' "$@"`)
    const kill = async () => {
      process.kill(Number(readFileSync(join(home.path, 'pid'), 'utf8')), 'SIGKILL')
      await new Promise((wake) => setTimeout(wake, 600))
      return tool('memory_search', { query: 'zanzibar' })
    }
    const requests = await turn('hello', [kill])
    assert.match(requests[0].system, /holds \{\{ acl \}\} lists/)
    assert.match(requests[1].text, /From the user's long-term memory.*Zanzibar holds/)
    assert.doesNotMatch(readFileSync(join(home.path, 'environment'), 'utf8'), /DEEPSEEK/)

    replaceBinary(home, 'echo nonsense; exec cat >/dev/null')
    assert.doesNotMatch((await turn('Zanzibar?'))[0].text, /holds/)
  })
}

test('0.2.1rc2: DSH resumes a session that holds our messages, and gets no memory twice', needs({ DSH: executable('0.2.1rc2') }), async (t) => {
  const { home, turn } = await setUp(t, '0.2.1rc2')
  home.memory('remember', 'Zanzibar holds the access lists', '--type', 'observation')
  home.memory('remember', 'Use pnpm')
  const [first] = await turn('What is Zanzibar?')
  const sessions = join(home.dshHome, 'sessions')
  const [session] = readdirSync(join(sessions, readdirSync(sessions)[0]))
  home.memory('remember', 'Something newer')
  const [second] = await turn('And Zanzibar again?', [tool('memory_context', {})], ['--session-id', session])
  assert.equal(second.text.match(/holds the access lists/g).length, 1)
  assert.equal(second.system, first.system)

  home.memory('config', 'set', 'enabled', 'false')
  for (const prompt of ['Withdraw it', 'And open the log again']) {
    assert.doesNotMatch((await turn(prompt, [], ['--session-id', session]))[0].text, /access lists|pnpm/)
  }
})

test('0.2.1rc2: the calls of a script are indexed, and our answers in it are withdrawn', needs({ DSH: executable('0.2.1rc2') }), async (t) => {
  const { home, turn } = await setUp(t, '0.2.1rc2')
  Object.assign(home.env, { DSH_TOOLS_MODE: 'ptc', DSH_PERMISSION_MODE: 'danger-full-access' })
  home.memory('remember', 'Zanzibar holds the access lists', '--type', 'observation')
  const code = `await tools.bash({ description: 'Fail', command: 'exit 3' })
    await tools.write({ file_path: 'walrus.txt', content: 'x' })
    return await tools.memory_search({ query: 'Zanzibar' })`
  const requests = await turn('Build the walrus', [tool('run_code', { code, description: 'Build' })])
  assert.match(requests[1].text, /access lists/)
  await until(() => !home.memory('sync', '--idle', '0').skipped, 'a sync')
  assert.match(home.memory('search', 'walrus')[0].text, /command \(failed\): exit 3.*edited: walrus.txt/s)
  assert.deepEqual(home.memory('doctor').notes, [])

  const sessions = join(home.dshHome, 'sessions')
  const [session] = readdirSync(join(sessions, readdirSync(sessions)[0]))
  home.memory('config', 'set', 'enabled', 'false')
  assert.doesNotMatch((await turn('Go on', [], ['--session-id', session]))[0].text, /access lists/)
})

test('an answer that came while DSH was busy still counts', async (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'dsh-memory-'))
  const [bin, answered] = [join(folder, 'stand-in'), join(folder, 'answered')]
  const script = `read line; echo "$line" | sed 's/"method"/"result"/'; touch '${answered}'; read line`
  writeFileSync(bin, `#!/bin/sh\n${script}\n`, { mode: 0o700 })
  const child = new Child({ bin, home: folder, root: folder }, {})
  t.after(() => (child.stop(), rmSync(folder, { recursive: true })))
  // From here, the event loop's next stop is its timers.
  await new Promise(setImmediate)
  const [answer, started] = [child.call('brief', {}, 1), Date.now()]
  while (!existsSync(answered) || Date.now() - started < 5) assert.ok(Date.now() - started < 20_000)
  assert.equal(await answer, 'brief')
})
