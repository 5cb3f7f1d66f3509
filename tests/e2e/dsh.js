// Real DSH, from DeepSeek's wheels, set up to talk to the scripted provider and to nothing else.
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Home, TARGET } from './home.js'
import { startProvider } from './provider.js'

export const VERSIONS = ['0.1.5rc1', '0.2.1rc2']
const ONLINE_ROWS = [
  'session-log-deepseek', 'session-title-llm', 'web-search-deepseek', 'web-fetch-http', 'web-deepseek-api',
  'llm-deepseek-account', 'plugin-package-inventory-deepseek',
]

export function executable(version) {
  const folder = join(TARGET, `tools/dsh-${version}/deepseek_harness_runtime/runtime`)
  return existsSync(folder) && join(folder, readdirSync(folder).find((name) => /runtime.*(x64|arm64)$/.test(name)))
}

export async function setUp(test, version) {
  const [home, provider] = [new Home(test), await startProvider(test)]
  mkdirSync(home.dshHome)
  writeFileSync(join(home.dshHome, 'cordis.patch.yml'), ONLINE_ROWS.map((id) => `- { id: ${id}, disabled: true }\n`).join(''))
  Object.assign(home.env, { DSH_TELEMETRY_DISABLED: '1', DEEPSEEK_API_KEY: 'mock', DEEPSEEK_BASE_URL: provider.url })
  home.memory('install', 'dsh')
  // Headless runs stand in for a person here.
  home.memory('config', 'set', 'capture.scripted', 'true')

  /** One headless run. Returns the requests that it made. */
  const turn = async (prompt, script = [], options = []) => {
    Object.assign(provider, { script, requests: [] })
    await home.run(executable(version), ['--profile', 'headless', ...options, prompt])
    return provider.requests
  }
  return { home, provider, turn }
}
