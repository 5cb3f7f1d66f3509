// The entry of the DSH bundle. It gives the plugin what `install dsh` would have written into its row.
import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { BUNDLE_RUNS, apply as applyPlugin } from '../plugin/index.js'
import { PLATFORM_PACKAGE, findBinary } from './binary.js'

export { inject, name } from '../plugin/index.js'

/** @param {any} ctx */
export function apply(ctx) {
  const home = resolve(process.env.DSH_HOME?.replace(/^~(?=$|[/\\])/, homedir) || join(homedir(), '.dsh'))
  // That one may name another store.
  if (existsSync(join(home, 'dsh-memory-plugin/index.js'))) return
  applyPlugin(ctx, { bin: findBinary() ?? PLATFORM_PACKAGE, home, root: process.env.DSH_MEMORY_ROOT ?? '', createsStore: true })
  ctx.effect(() => (Reflect.set(globalThis, BUNDLE_RUNS, true), () => Reflect.deleteProperty(globalThis, BUNDLE_RUNS)))
}
