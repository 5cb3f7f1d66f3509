import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { chromium } from 'playwright-core'
import { TARGET, findProgram } from './home.js'

export const CHROMIUM = findProgram('chromium') ?? findProgram('chromium-browser') ?? findProgram('google-chrome')

/** A headless browser that can resolve no name, so it reaches only loopback. */
export async function launch(test, home) {
  const args = ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1']
  const browser = await chromium.launch({ executablePath: CHROMIUM, args, env: { HOME: home.path, PATH: home.env.PATH } })
  test.after(() => browser.close())
  return browser
}

/** Two clicks on one spot, as a hand makes them. */
export async function doubleClick(target, apartMs) {
  await target.click({ trial: true })
  const [{ x, y, width, height }, { mouse }] = [await target.boundingBox(), target.page()]
  const click = () => mouse.click(x + width / 2, y + height / 2)
  await Promise.all([click(), new Promise((wake) => setTimeout(wake, apartMs)).then(click)])
}

/** Saved under target/screenshots, to be looked at. */
export function screenshot(subject, name, options) {
  mkdirSync(join(TARGET, 'screenshots'), { recursive: true })
  return subject.screenshot({ path: join(TARGET, 'screenshots', `${name}.png`), ...options })
}
