// The dashboard in the system's own Firefox, which Playwright cannot drive.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import puppeteer from 'puppeteer-core'
import { importRecords, serve } from './dashboard.js'
import { Home, findProgram, needs } from './home.js'

const FIREFOX = findProgram('firefox-esr') ?? findProgram('firefox')
/** It resolves no name, so it reaches only loopback. */
const OFFLINE = { 'network.dns.disabled': true, 'network.trr.mode': 5, 'network.proxy.type': 0 }

test('in Firefox a double click acts once, search follows typing, and a draft cannot overwrite a change', needs({ Firefox: FIREFOX }), async (t) => {
  const home = new Home(t)
  home.memory('init')
  importRecords(home, [1, 2, 3].map((number) => ({ text: `Mail person${number}@acme.example` })))
  const { id } = home.memory('remember', 'Carts stay in Postgres')
  const env = { HOME: home.path, PATH: home.env.PATH }
  const browser = await puppeteer.launch({ browser: 'firefox', executablePath: FIREFOX, extraPrefsFirefox: OFFLINE, env })
  try {
    const [page, url] = [await browser.newPage(), await serve(home)]
    const shows = (text) => page.waitForSelector(`main ::-p-text(${text})`)
    const hasTyped = () => page.waitForFunction(() => document.querySelector('textarea')?.value.includes('Typed here'))
    await page.goto(url.href)

    await page.goto(`${url.origin}/review`)
    const { x, y } = await (await page.$$('[value=approve]'))[1].clickablePoint()
    const click = () => page.mouse.click(x, y).catch(() => {})
    await click().then(() => new Promise((wake) => setTimeout(wake, 200))).then(click)
    await shows('It is now in force')
    await page.waitForSelector('[aria-disabled]', { hidden: true })
    assert.equal(home.memory('status').review, 2)

    await page.goto(url.origin)
    await page.type('[name=q]', 'postg')
    await shows('1 memory')

    await page.goto(`${url.origin}/edit?id=${id}`)
    await page.type('textarea', 'Typed here. ')
    await page.click('[name=language]')
    await shows('编辑')
    await hasTyped()
    await page.click('nav [href="/health"]')
    await page.waitForSelector('.figures')
    home.memory('edit', id, '--text', 'Changed elsewhere')
    await page.evaluate(() => history.back())
    await hasTyped()
    await page.click('button.primary')
    await page.waitForSelector('[role=alert]')
    assert.equal(home.memory('show', id).text, 'Changed elsewhere')
  } finally {
    await browser.close()
  }
})
