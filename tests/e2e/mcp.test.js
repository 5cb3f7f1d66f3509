import assert from 'node:assert/strict'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js'
import { BINARY, Home } from './home.js'

async function connect(t, home, root) {
  const client = new Client({ name: 'test', version: '0' }, { capabilities: root ? { roots: {} } : {} })
  if (root) client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL(root).href }] }))
  await client.connect(new StdioClientTransport({ command: BINARY, args: ['mcp'], env: home.env, cwd: home.project }))
  t.after(() => client.close())
  const call = async (name, args) => {
    const { content, isError } = await client.callTool({ name, arguments: args })
    return `${isError ? 'error: ' : ''}${content[0].text}`
  }
  return { client, call }
}

test('the official client lists and calls every tool', async (t) => {
  const home = new Home(t)
  home.memory('init')
  const { client, call } = await connect(t, home)
  const { tools } = await client.listTools()
  assert.deepEqual(tools.map(({ name, annotations }) => [name, annotations.readOnlyHint, annotations.destructiveHint]), [
    ['memory_search', true, false],
    ['memory_context', true, false],
    ['memory_save', false, false],
    ['memory_forget', false, true],
    ['memory_distill_skill', false, false],
  ])
  const [id] = (await call('memory_save', { text: 'Zanzibar holds the ACLs', tags: ['auth'] })).match(/\w{12}/)
  assert.match(await call('memory_search', { query: 'auth' }), /an agent's finding: Zanzibar holds/)
  assert.match(await call('memory_context', { ids: [id] }), /Zanzibar holds/)
  assert.match(await call('memory_save', { text: 7 }), /^error: the request is not valid/)
  assert.match(await call('memory_forget', { id }), /^Archived/)
  assert.match(await call('memory_distill_skill', { name: 'seed', description: 'Seed it', body: 'make seed' }), /^Held/)
  assert.deepEqual(home.texts(), [])
})

test("the project comes from the client's roots", async (t) => {
  const home = new Home(t)
  home.memory('init')
  const { call } = await connect(t, home, '/srv/订单 服务')
  await call('memory_save', { text: 'Amounts are in cents' })
  assert.deepEqual([home.texts(), home.texts('--project', '/srv/订单 服务')], [[], ['Amounts are in cents']])
})
