#!/usr/bin/env node
// The `dsh-memory` command. Hooks and timers do not pass through here: `install` gives them the binary itself.
import { spawn } from 'node:child_process'
import { constants } from 'node:os'
import { PLATFORM_PACKAGE, findBinary } from './binary.js'

/**
 * @param {string} reason
 * @returns {never}
 */
function fail(reason) {
  console.error(`error: ${reason}\nhint: install again with optional dependencies, or build it with \`cargo install\``)
  process.exit(1)
}

const binary = findBinary() ?? fail(`the package ${PLATFORM_PACKAGE} is not installed`)
const child = spawn(binary, process.argv.slice(2), { stdio: 'inherit' })
for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])) process.on(signal, () => child.kill(signal))
child.on('error', (error) => fail(error.message))
child.on('exit', (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code))
