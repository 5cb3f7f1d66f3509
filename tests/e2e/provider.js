// A scripted model provider on loopback. It streams in the style that the request's path asks for.
import { serve } from './server.js'

const openAi = ({ text, tool }) => {
  const call = tool && { index: 0, id: `call_${Date.now()}`, type: 'function', function: { name: tool.name, arguments: JSON.stringify(tool.input) } }
  const chunk = (delta, finish_reason) => ({ choices: [{ index: 0, delta, finish_reason }], usage: { prompt_tokens: 100, completion_tokens: 10 } })
  return [chunk(tool ? { tool_calls: [call] } : { content: text }, null), chunk({}, tool ? 'tool_calls' : 'stop'), '[DONE]']
}

const anthropic = ({ text, tool }) => [
  { type: 'message_start', message: { id: `msg_${Date.now()}`, type: 'message', role: 'assistant', model: 'mock', content: [], usage: { input_tokens: 100, output_tokens: 0 } } },
  { type: 'content_block_start', index: 0, content_block: tool ? { type: 'tool_use', id: `call_${Date.now()}`, name: tool.name, input: {} } : { type: 'text', text: '' } },
  { type: 'content_block_delta', index: 0, delta: tool ? { type: 'input_json_delta', partial_json: JSON.stringify(tool.input) } : { type: 'text_delta', text } },
  { type: 'content_block_stop', index: 0 },
  { type: 'message_delta', delta: { stop_reason: tool ? 'tool_use' : 'end_turn' }, usage: { output_tokens: 10 } },
  { type: 'message_stop' },
]

const responses = ({ text, tool }) => {
  const id = `item_${Date.now()}`
  const item = tool
    ? { type: 'function_call', id, call_id: id, name: tool.name, namespace: tool.namespace, arguments: JSON.stringify(tool.input) }
    : { type: 'message', id, role: 'assistant', content: [{ type: 'output_text', text }] }
  return [
    { type: 'response.created', response: { id } },
    { type: 'response.output_item.done', output_index: 0, item },
    { type: 'response.completed', response: { id, usage: { input_tokens: 100, output_tokens: 10, total_tokens: 110 } } },
  ]
}

const STYLES = { 'chat/completions': openAi, messages: anthropic, responses }

/** Each request takes the next reply from `script`: `{text}`, `{tool: {name, input}}` or a function that gives one. */
export async function startProvider(test) {
  const provider = { requests: [], script: [] }
  const url = await serve(test, async (request, response) => {
    let body = ''
    for await (const bytes of request.setEncoding('utf8')) body += bytes
    const style = request.method === 'POST' && STYLES[request.url.match(/(chat\/completions|messages|responses)(\?|$)/)?.[1]]
    if (!style) return response.writeHead(404).end()
    const { system, input, messages = input, tools, max_tokens } = JSON.parse(body)
    const fromSystem = messages.filter(({ role }) => role === 'system')
    provider.requests.push({ system: JSON.stringify(system ?? fromSystem), tools, max_tokens, text: JSON.stringify([system, messages]) })
    const step = provider.script.shift() ?? { text: 'Done.' }
    const reply = typeof step === 'function' ? await step(provider.requests.at(-1)) : step
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    for (const event of style(reply)) {
      response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`)
    }
    response.end()
  })
  return Object.assign(provider, { url })
}
