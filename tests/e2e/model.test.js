import assert from 'node:assert/strict'
import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { VERSIONS, executable, setUp } from './dsh.js'
import { BINARY, needs, until } from './home.js'

const answer = (text, evidence) => ({ text: JSON.stringify({ memories: [{ text, evidence, type: 'decision' }] }) })
const sessions = (home) => readdirSync(join(home.dshHome, 'sessions'), { recursive: true }).filter((path) => path.endsWith('.zstd'))

for (const version of VERSIONS) {
  test(`${version}: the dsh extractor, from the command line and inside DSH`, needs({ [`DSH ${version}`]: executable(version) }), async (t) => {
    const { home, provider, turn } = await setUp(t, version)
    home.memory('config', 'set', 'sync.extractor', 'dsh')
    await turn('Put the {{ carts }} in Postgres, ops hates Redis')
    Object.assign(provider, { script: [answer('Carts are in Postgres', 'carts in Postgres, ops hates Redis')], requests: [] })
    const env = { DSH_BIN: executable(version), DSH_MEMORY_PROVIDER_ENV_NAMES: 'DEEPSEEK_API_KEY DEEPSEEK_BASE_URL' }
    await home.run(BINARY, ['sync', '--idle', '0'], { env })
    assert.deepEqual(home.texts(), ['Carts are in Postgres'])
    assert.deepEqual(provider.requests.map(({ tools, max_tokens }) => [tools ?? [], max_tokens]), [[[], 8000]])
    assert.match(provider.requests[0].text, /human: Put the \{\{ carts \}\}/)
    assert.doesNotMatch(provider.requests[0].system, /long-term memory from earlier/)
    assert(sessions(home).length === 1 && !existsSync(join(home.dshHome, 'settings.yaml.imported')))

    // The next run catches up at its start, and its own turn lasts until that is done.
    await turn('Queue jobs with SKIP LOCKED, brokers are overkill')
    home.memory('config', 'set', 'sync.idle', '0')
    const spent = home.memory('status').tokens_today
    const reply = ({ tools }) =>
      tools?.length ? until(() => home.texts().length === 2, 'the catch-up').then(() => ({ text: 'Done.' })) : answer('Jobs use SKIP LOCKED', 'Queue jobs with SKIP LOCKED')
    await turn('hello', [reply, reply])
    assert.equal(home.memory('status').tokens_today, spent + 110)
    assert.equal(sessions(home).length, 3)
  })
}
