import { createRequire } from 'node:module'

const require = createRequire(import.meta.url)
const MANIFEST = '../package.json'

/** The package that holds the binary for this machine. npm installs it with this one. */
export const PLATFORM_PACKAGE = `${require(MANIFEST).name}-${process.platform}-${process.arch}`

export function findBinary() {
  try {
    return require.resolve(`${PLATFORM_PACKAGE}/dsh-memory${process.platform === 'win32' ? '.exe' : ''}`)
  } catch {
    return undefined
  }
}
