// A sealed home for the real binary and real agents, with an environment built from nothing.
import assert from 'node:assert/strict'
import { spawn, spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, join, resolve } from 'node:path'

export const TARGET = resolve(import.meta.dirname, '../..', process.env.CARGO_TARGET_DIR ?? 'target')
export const BINARY = join(TARGET, 'debug/dsh-memory')

export const findProgram = (name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)).find(existsSync)

/** The options for a test that needs something which may be missing. In CI nothing may be. */
export function needs(things) {
  const missing = Object.keys(things).filter((name) => !things[name] || !existsSync(things[name]))
  assert(!missing.length || process.env.CI !== 'true', `${missing} is missing`)
  return { skip: missing.length > 0 && `${missing} is missing`, timeout: 180_000 }
}

export async function until(condition, what, timeoutMs = 30_000) {
  for (const end = Date.now() + timeoutMs; ; await new Promise((wake) => setTimeout(wake, 50))) {
    const value = await condition()
    if (value) return value
    assert(Date.now() < end, `timed out waiting for ${what}`)
  }
}

export class Home {
  #children = []
  binary = BINARY

  constructor(test) {
    this.path = realpathSync(mkdtempSync(join(tmpdir(), 'dsh-memory-')))
    this.project = join(this.path, 'code/shop-api')
    this.dshHome = join(this.path, '.dsh')
    this.root = join(this.dshHome, 'storages/memory')
    mkdirSync(this.project, { recursive: true })
    this.env = { HOME: this.path, DSH_HOME: this.dshHome, PATH: process.env.PATH, LANG: 'C.UTF-8' }
    test.after(async () => {
      await Promise.all(this.#children.map(({ child, ended }) => (child.kill('SIGKILL'), ended)))
      rmSync(this.path, { recursive: true, force: true, maxRetries: 5 })
    })
  }

  /** Runs dsh-memory, and returns its JSON. */
  memory(...args) {
    const { status, stdout, stderr } = spawnSync(BINARY, [...args, '--json'], { env: this.env, cwd: this.project, encoding: 'utf8' })
    assert.equal(status, 0, stderr)
    return JSON.parse(stdout)
  }

  texts(...options) {
    return this.memory('list', ...options).map(({ text }) => text).sort()
  }

  start(program, args, { env, cwd = this.project } = {}) {
    const child = spawn(program, args, { env: { ...this.env, ...env }, cwd, stdio: ['ignore', 'pipe', 'pipe'] })
    const running = { child, output: '', stdout: '', ended: new Promise((done) => child.on('exit', done)) }
    child.stdout.on('data', (bytes) => ((running.output += bytes), (running.stdout += bytes)))
    child.stderr.on('data', (bytes) => (running.output += bytes))
    this.#children.push(running)
    return running
  }

  /** Runs a program to its end, which must be a success. */
  async run(program, args, options) {
    const running = this.start(program, args, options)
    assert.equal(await running.ended, 0, running.output)
    return running
  }
}
