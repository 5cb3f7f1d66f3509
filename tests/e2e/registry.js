// An npm registry on loopback that holds the given tarballs and nothing else.
import { execFileSync } from 'node:child_process'
import { hash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { serve } from './server.js'

// pnpm is wary of a version that is less than a day old.
const PUBLISHED = '2020-01-01T00:00:00.000Z'

/** Gives the registry's address. */
export async function startRegistry(test, tarballs) {
  const files = new Map()
  const address = await serve(test, ({ url }, response) => response.writeHead(files.has(url) ? 200 : 404).end(files.get(url)))

  for (const tarball of tarballs) {
    const manifest = JSON.parse(execFileSync('tar', ['-xOzf', tarball, 'package/package.json']))
    const { name, version } = manifest
    const bytes = readFileSync(tarball)
    const path = `/${name}/-/${name}-${version}.tgz`
    const dist = { tarball: address + path, integrity: `sha512-${hash('sha512', bytes, 'base64')}` }
    const listing = { name, 'dist-tags': { latest: version }, versions: { [version]: { ...manifest, dist } }, time: { [version]: PUBLISHED } }
    files.set(path, bytes).set(`/${name}`, JSON.stringify(listing))
  }
  return address
}
