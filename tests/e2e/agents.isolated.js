// Real Claude Code and Codex, from their makers' packages. scripts/test runs this file in a network namespace that has
// nothing but loopback.
import assert from 'node:assert/strict'
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { networkInterfaces } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { test } from 'node:test'
import { executable, setUp } from './dsh.js'
import { BINARY, TARGET, needs, until } from './home.js'

assert.deepEqual(Object.keys(networkInterfaces()), ['lo'], 'this must run where there is no network')

const program = (folder, name) => join(TARGET, 'tools', folder, 'node_modules/.bin', name)
const PROGRAMS = {
  claude: program('claude-code-2.1.361', 'claude'),
  codex: program('codex-0.182.0', 'codex'),
  legacyCodex: program('codex-0.146.0', 'codex'),
}
const options = needs({ ...PROGRAMS, DSH: executable('0.2.1rc2') })
// In a terminal the user would trust our hooks in /hooks.
const EXEC = ['exec', '--skip-git-repo-check', '--dangerously-bypass-hook-trust']

async function connect(t) {
  const { home, provider } = await setUp(t, '0.2.1rc2')
  const claude = { ANTHROPIC_BASE_URL: provider.url, ANTHROPIC_API_KEY: 'mock', CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' }
  const endpoint = `name = "mock"\nbase_url = "${provider.url}/v1"\nenv_key = "MOCK_KEY"\nwire_api = "responses"\n`
  mkdirSync(join(home.path, '.codex'))
  writeFileSync(join(home.path, '.codex/config.toml'), `model = "mock"\nmodel_provider = "mock"\nfeatures.plugins = false\nanalytics.enabled = false\n[model_providers.mock]\n${endpoint}`)
  for (const agent of ['claude', 'codex']) home.memory('install', agent)
  home.memory('config', 'set', 'capture.scripted', 'true')

  const run = (path, start) => async (args, { script = [], cwd } = {}) => {
    Object.assign(provider, { script, requests: [] })
    await home.run(path, [...start, ...args], { cwd, env: { ...claude, MOCK_KEY: 'mock' } })
    return provider.requests
  }
  const agents = {
    claude: run(PROGRAMS.claude, ['-p']),
    codex: run(PROGRAMS.codex, EXEC),
    legacyCodex: run(PROGRAMS.legacyCodex, EXEC),
    dsh: run(executable('0.2.1rc2'), ['--profile', 'headless']),
  }
  /** Reads everything again, once no sync that a hook set off is running. */
  const readAll = () => until(() => [home.memory('sync', '--idle', '0', '--all')].find(({ skipped }) => !skipped), 'the sync')
  return { home, provider, agents, readAll, keys: { ...claude, MOCK_KEY: 'mock' }, codexCommand: run(PROGRAMS.codex, []) }
}

const count = (text, words) => text.split(words).length - 1

test('a rule told to one agent reaches the other two, in that project and in no other', options, async (t) => {
  const { home, agents, readAll } = await connect(t)
  const rules = { claude: 'use pnpm', codex: 'indent with tabs', dsh: 'write commit subjects in English' }
  for (const [name, rule] of Object.entries(rules)) await agents[name]([`From now on ${rule}.`])
  await readAll()
  const cwd = join(home.path, 'code/other-client')
  mkdirSync(cwd)
  for (const name of Object.keys(rules)) {
    const [[here], [elsewhere]] = [await agents[name](['hello']), await agents[name](['hello'], { cwd })]
    // The brief also quotes the latest session's last prompt.
    for (const rule of Object.values(rules)) assert.deepEqual([count(here.text, `preference: From now on ${rule}`), count(elsewhere.text, rule)], [1, 0], `${name}: ${rule}`)
  }
  await readAll()
  assert.equal(home.texts('--status', 'all', '--all-projects').length, 3)
})

const SAVE = {
  claude: { name: 'mcp__dsh-memory__memory_save' },
  codex: { namespace: 'mcp__dsh_memory', name: 'memory_save' },
  dsh: { name: 'memory_save' },
}

for (const [name, other] of [['claude', 'codex'], ['codex', 'dsh'], ['dsh', 'claude']]) {
  test(`a correction that ${name} saves with its quote reaches ${other}, and one with an invented quote does not`, options, async (t) => {
    const { home, agents, readAll } = await connect(t)
    const save = (text, quote) => ({ tool: { ...SAVE[name], input: { text, quote, type: 'constraint' } } })
    const correction = 'Why on earth are you committing to main again?'
    const script = [save('Never commit to main.', correction), save('Indent with tabs.', 'always indent with tabs')]
    const allowed = name === 'claude' ? ['--allowedTools', SAVE.claude.name] : []
    const [first] = await agents[name]([correction, ...allowed], { script })
    assert.match(first.text, /Call memory_save/)
    await readAll()
    const [next] = await agents[other](['hello'])
    assert.match(next.text, /constraint: Never commit to main/)
    assert.doesNotMatch(next.text, /with tabs/)
    assert.deepEqual(home.memory('list').map(({ quotes }) => quotes[0].words), [correction])
  })
}

for (const name of ['claude', 'codex']) {
  test(`the ${name} extractor runs with no tools, hooks or session log`, options, async (t) => {
    const { home, provider, agents, readAll, keys } = await connect(t)
    home.memory('remember', 'Zanzibar holds the access lists', '--global')
    await agents.dsh(['Put the carts in Postgres, ops hates Redis'])
    await readAll()
    home.memory('config', 'set', 'sync.extractor', name)
    const memories = [{ text: 'Carts are in Postgres', quotes: ['Put the carts in Postgres'] }]
    Object.assign(provider, { script: [{ text: JSON.stringify({ memories }) }], requests: [] })
    const PATH = dirname(PROGRAMS[name]) + delimiter + home.env.PATH
    const env = { ...keys, PATH, DSH_MEMORY_PROVIDER_ENV_NAMES: Object.keys(keys).join(' ') }
    await home.run(BINARY, ['sync', '--idle', '0', '--history'], { env })
    assert(home.texts().includes('Carts are in Postgres'))
    assert.deepEqual(provider.requests.map(({ tools }) => tools ?? []), [[]])
    assert.doesNotMatch(provider.requests[0].text, /long-term memory from earlier/)
    assert.equal(home.memory('status').tokens_today, 110)
    const files = readdirSync(home.path, { recursive: true })
    assert.deepEqual(files.filter((file) => /^\.(claude\/projects|codex\/sessions)\/.*\.jsonl$/.test(file)), [])
  })
}

test('a scripted run teaches nothing, through its hook or its log, until the user says that they type there', options, async (t) => {
  const { home, agents, readAll } = await connect(t)
  home.memory('config', 'set', 'capture.scripted', 'false')
  for (const name of ['claude', 'codex', 'legacyCodex']) await agents[name]([`Remember that ${name} answers in XML.`])
  assert.deepEqual([home.texts('--status', 'all'), (await readAll()).scripted, home.texts('--status', 'all')], [[], 3, []])
  home.memory('config', 'set', 'capture.scripted', 'true')
  await readAll()
  assert.equal(home.texts().length, 3)
})

test('Claude Code gets recall and the tools, and its resumes, forks and compactions are read once', options, async (t) => {
  const { home, agents: { claude }, readAll } = await connect(t)
  home.memory('remember', 'Zanzibar holds the access lists', '--type', 'observation')
  const search = { tool: { name: 'mcp__dsh-memory__memory_search', input: { query: 'staging' } } }
  const echo = { text: 'Remember that the echo holds.' }
  const prompt = 'What is Zanzibar? Also remember that staging is wiped on Sundays.'
  const first = await claude([prompt, '--allowedTools', search.tool.name], { script: [search, echo] })
  assert.match(first[0].text, /Recalled from.*holds the access lists/)
  assert.match(first.at(-1).text, /From the user's long-term memory.*wiped on Sundays/)
  assert.equal(count((await claude(['-c', 'And Zanzibar again?']))[0].text, 'holds the access lists'), 1)
  await claude(['-c', '--fork-session', 'Go on'])
  await claude(['-c', '/compact'], { script: [echo] })
  assert.match((await claude(['-c', 'Zanzibar once more?']))[0].text, /holds the access lists/)

  const { turns, warnings } = await readAll()
  assert.deepEqual([turns, warnings, home.texts('--status', 'all').length], [4, [], 2])
})

for (const name of ['codex', 'legacyCodex']) {
  test(`${name} gets the whole brief, recall and the tools, and its log is read once wherever it goes`, options, async (t) => {
    const { home, agents: { [name]: codex }, readAll, codexCommand } = await connect(t)
    home.memory('remember', 'Zanzibar holds the access lists', '--type', 'observation')
    for (let number = 0; number < 8; number++) home.memory('remember', `规则${number}：${'订单服务不要自动重试，'.repeat(60)}`)
    const search = { tool: { namespace: 'mcp__dsh_memory', name: 'memory_search', input: { query: 'staging' } } }
    const first = await codex(['What is Zanzibar? Also remember that staging is wiped on Sundays.'], { script: [search] })
    assert.match(first[0].text, /Recalled from.*holds the access lists/)
    assert.match(first[0].text, /规则7/)
    assert.doesNotMatch(first[0].text, /tokens truncated/)
    assert.match(first.at(-1).text, /From the user's long-term memory.*wiped on Sundays/)
    assert.equal(count((await codex(['resume', '--last', 'And Zanzibar again?']))[0].text, 'holds the access lists'), 1)
    assert.equal((await readAll()).turns, 2)

    const [id] = readdirSync(join(home.path, '.codex/sessions'), { recursive: true }).flatMap((file) => file.match(/[\w-]{36}(?=\.jsonl$)/) ?? [])
    assert.deepEqual(home.memory('transcript', id).messages.map(({ role }) => role), ['human', 'tool', 'assistant', 'human', 'assistant'])
    await codexCommand([...EXEC, 'fork', id, 'Go on'])
    await codexCommand(['migrate-rollouts', '--apply'])
    await codexCommand(['archive', id])
    const later = home.memory('sync', '--idle', '0')
    const { turns, warnings } = await readAll()
    assert.deepEqual([later.turns <= 1, turns, warnings, home.texts('--status', 'all').length], [true, 3, [], 10])
  })
}
