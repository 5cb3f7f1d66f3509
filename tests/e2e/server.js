import { once } from 'node:events'
import { createServer } from 'node:http'

/** Answers HTTP requests on loopback until the test ends, and gives the address. */
export async function serve(test, answer) {
  const server = createServer(answer)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  test.after(() => (server.closeAllConnections(), server.close()))
  return `http://127.0.0.1:${server.address().port}`
}
