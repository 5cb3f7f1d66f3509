// Lays out the npm packages and packs them. scripts/package builds the binaries first.
// usage: node scripts/package.js OUTPUT_FOLDER HOST_BINARY [WINDOWS_BINARY]
import { execFileSync } from 'node:child_process'
import { cpSync, mkdirSync, mkdtempDisposableSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, join, resolve } from 'node:path'

const NAME = 'dsh-lasting-memory'
const PLATFORMS = ['linux-x64', 'linux-arm64', 'darwin-arm64', 'darwin-x64', 'win32-x64']

const [output, hostBinary, windowsBinary] = process.argv.slice(2).map((path) => resolve(path))
using temporary = mkdtempDisposableSync(join(tmpdir(), 'package-'))
const scratch = temporary.path
const run = (/** @type {string[]} */ ...args) => execFileSync(hostBinary, args, { env: { HOME: scratch }, encoding: 'utf8' })
const version = run('--version').trim().split(' ')[1]

/**
 * @param {{ name: string } & Record<string, unknown>} manifest
 * @param {(folder: string) => void} fill
 */
function pack(manifest, fill) {
  const folder = join(scratch, manifest.name)
  mkdirSync(folder)
  fill(folder)
  cpSync('LICENSE', join(folder, 'LICENSE'))
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ ...manifest, version, license: 'MIT' }, null, 2))
  execFileSync('npm', ['pack', '--silent', '--pack-destination', output], { cwd: folder, stdio: 'inherit' })
}

/**
 * @param {string} platform
 * @param {string} binary
 */
function packBinary(platform, binary) {
  const [os, cpu] = platform.split('-')
  const manifest = { name: `${NAME}-${platform}`, description: `The dsh-memory binary for ${platform}`, os: [os], cpu: [cpu] }
  // Its `bin` has every package manager keep it executable.
  const bin = { [`dsh-memory-${platform}`]: basename(binary) }
  pack({ ...manifest, bin, ...(os === 'linux' && { libc: ['glibc'] }) }, (folder) => cpSync(binary, join(folder, basename(binary))))
}

/** @param {string} folder */
function fillMain(folder) {
  // The plugin is the one that the binary installs.
  run('install', 'dsh')
  cpSync(join(scratch, '.dsh/dsh-memory-plugin'), join(folder, 'plugin'), { recursive: true })
  rmSync(join(folder, 'plugin/package.json'))
  const client = join(folder, 'plugin/client.js')
  writeFileSync(client, readFileSync(client, 'utf8').replace("id: 'dsh-memory'", `id: '${NAME}'`))
  cpSync('templates/npm', join(folder, 'npm'), { recursive: true })
  cpSync('README.md', join(folder, 'README.md'))
  // DSH may refuse to start with two rows of one id, so this is not that of `install dsh`.
  writeFileSync(join(folder, 'cordis.patch.yml'), `- insert:\n    - id: dsh-memory-bundle\n      name: ${NAME}\n`)
}

rmSync(output, { recursive: true, force: true })
mkdirSync(output, { recursive: true })
packBinary(`${process.platform}-${process.arch}`, hostBinary)
if (windowsBinary) packBinary('win32-x64', windowsBinary)
const manifest = {
  name: NAME,
  description: 'Long-term memory for DeepSeek Harness and other coding agents',
  type: 'module',
  bin: { 'dsh-memory': 'npm/command.js' },
  exports: { '.': './npm/bundle.js', './client': './plugin/client.js', './package.json': './package.json' },
  dsh: { bundle: { patch: './cordis.patch.yml' }, client: { platform: 'web' } },
  // DSH loads the bundle in a Node of its own, which is 24.
  engines: { node: '>=24' },
  optionalDependencies: Object.fromEntries(PLATFORMS.map((platform) => [`${NAME}-${platform}`, version])),
}
pack(manifest, fillMain)
