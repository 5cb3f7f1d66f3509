// The long-lived dsh-memory process: JSON lines over its standard input and output.
import { spawn } from 'node:child_process'
import { existsSync } from 'node:fs'
import { createInterface } from 'node:readline'

/** @typedef {{ bin: string, home: string, root: string, createsStore?: boolean }} Config */
/** @typedef {{ resolve: (result: any) => void, reject: (error: Error) => void }} Waiter */

const INHERITED = /^(HOME|CLAUDE_CONFIG_DIR|CODEX_HOME|PATH(EXT)?|TMP(DIR)?|TEMP|TZ|LANG|LC_\w+|SystemRoot|ComSpec|USERPROFILE|(LOCAL)?APPDATA)$/i
/** A binary that dies at once is not started again for every request. */
const RESTART_PAUSE_MS = 500
/** One that has answered nothing for this long, though asked, is stuck. */
const STUCK_MS = 60_000

export class Child {
  /** @type {import('node:child_process').ChildProcess | undefined} */
  #process
  /** @type {Map<number, Waiter>} */
  #waiting = new Map()
  #nextId = 1
  #startedAt = 0
  #silentSince = 0
  #stopped = false
  #config
  #services

  /**
   * @param {Config} config
   * @param {Record<string, (params: any) => unknown>} services what the child may ask of DSH
   */
  constructor(config, services) {
    this.#config = config
    this.#services = services
  }

  /**
   * @param {string} method
   * @param {object} params
   * @param {number} timeoutMs
   * @returns {Promise<any>}
   */
  call(method, params, timeoutMs) {
    return new Promise((resolve, reject) => {
      if (this.#silentSince && Date.now() - this.#silentSince > STUCK_MS) this.#process?.kill('SIGKILL')
      const input = this.start()?.stdin
      if (!input) return reject(new Error('dsh-memory is not running; see `dsh-memory status`'))
      const id = this.#nextId++
      const giveUp = () => this.#take(id)?.reject(new Error('dsh-memory did not answer in time'))
      // After DSH has been busy, timers run before input is read. An answer that lies in the pipe still counts.
      const timer = setTimeout(() => setImmediate(giveUp), timeoutMs)
      this.#waiting.set(id, {
        resolve: (result) => (clearTimeout(timer), resolve(result)),
        reject: (error) => (clearTimeout(timer), reject(error)),
      })
      this.#silentSince ||= Date.now()
      this.#send({ id, method, params })
    })
  }

  /** Where the binary should be, if it has moved and none is running. */
  get missing() {
    return this.#process?.pid || existsSync(this.#config.bin) ? undefined : this.#config.bin
  }

  start() {
    if (this.#process || this.#stopped || Date.now() - this.#startedAt < RESTART_PAUSE_MS) return this.#process
    this.#startedAt = Date.now()
    // DSH's own environment holds API keys.
    const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name))
    const env = { ...Object.fromEntries(inherited), DSH_HOME: this.#config.home, DSH_MEMORY_ROOT: this.#config.root }
    const args = this.#config.createsStore ? ['serve', '--init'] : ['serve']
    const child = spawn(this.#config.bin, args, { env, cwd: '/', windowsHide: true, stdio: ['pipe', 'pipe', 'ignore'] })
    const ended = () => {
      if (this.#process !== child) return
      this.#process = undefined
      this.#silentSince = 0
      for (const id of [...this.#waiting.keys()]) this.#take(id)?.reject(new Error('dsh-memory stopped'))
    }
    child.on('error', ended).on('exit', ended)
    child.stdin.on('error', () => {})
    createInterface({ input: child.stdout }).on('line', (line) => this.#receive(line))
    // The child must not keep DSH alive. It ends by itself when its input closes.
    for (const handle of [child, child.stdin, child.stdout]) /** @type {any} */ (handle).unref?.()
    return (this.#process = child)
  }

  stop() {
    this.#stopped = true
    this.#process?.stdin?.end()
  }

  /** @param {object} message */
  #send(message) {
    // Half a surrogate pair is valid in JavaScript, and in no other program's JSON.
    const json = JSON.stringify(message, (_, value) => (typeof value === 'string' ? Buffer.from(value).toString() : value))
    this.#process?.stdin?.write(`${json}\n`)
  }

  /** @param {string} line */
  #receive(line) {
    this.#silentSince = 0
    try {
      const { id, result, error, call, method, params } = JSON.parse(line)
      if (call !== undefined) return void this.#serve(call, method, params)
      const waiter = this.#take(id)
      if (error === undefined) waiter?.resolve(result)
      else waiter?.reject(new Error(error))
    } catch {
      // Not an answer. Whoever waits for one runs out of time.
    }
  }

  /**
   * @param {number} reply
   * @param {string} method
   * @param {unknown} params
   */
  async #serve(reply, method, params) {
    const asker = this.#process
    const answer = await (async () => ({ result: await this.#services[method](params) }))().catch((error) => ({ error: String(error.message) }))
    if (this.#process === asker) this.#send({ reply, ...answer })
  }

  /** @param {number} id */
  #take(id) {
    const waiter = this.#waiting.get(id)
    this.#waiting.delete(id)
    return waiter
  }
}
