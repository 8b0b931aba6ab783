// The gallery of seeds.
import assert from "node:assert/strict";
import {
  TEMPLATE_PATH,
  TEMPLATE_SOURCE,
  buildTemplate,
  submitText,
  testStudio,
  testTemplate,
  waitForText,
} from "../fixture.js";
import { appendDeclarations, waitUntil } from "../harness.js";

const waitForCardCount = (page, status, count) =>
  waitUntil(async () => (await page.locator(`#thumbnails .${status}:visible`).count()) === count);

testStudio("shows twelve distinct thumbnails, and selects the clicked seed", async (studio, page) => {
  // Two seeds of the plain template may place all objects alike.
  await studio.waitForNewMap(() =>
    studio.writeFile(TEMPLATE_PATH, buildTemplate('map:paint(map:vacant():sample(0.2), "sand")')),
  );
  await page.click("#open-gallery");
  await waitForCardCount(page, "pass", 12);
  const dataUrls = await page
    .locator("#thumbnails canvas")
    .evaluateAll((canvases) => canvases.map((canvas) => canvas.toDataURL()));
  assert.equal(new Set(dataUrls).size, 12);
  await page.click("#gallery-next");
  await waitForText(page, "#thumbnails button", "17");
  assert.equal((await studio.waitForNewMap(() => page.locator("#thumbnails button").nth(2).click())).seed, 17);
  assert.ok(await page.isHidden("#gallery"));
});

testStudio("marks every seed as failed after a syntax error, and recovers", async (studio, page) => {
  await page.click("#open-gallery");
  await waitForCardCount(page, "pass", 12);
  studio.writeFile(TEMPLATE_PATH, "if then");
  await waitForCardCount(page, "fail", 12);
  studio.writeFile(TEMPLATE_PATH, TEMPLATE_SOURCE);
  await waitForCardCount(page, "pass", 12);
});

testTemplate(
  "filters and sorts as rmg search does, and shows the distribution of each metric",
  appendDeclarations(
    TEMPLATE_SOURCE,
    `t:metric("town_x", function(map) return map.starts[1].at.x end)
    t:metric("dice", function() return { math.random(100), math.random(100) } end)`,
  ),
  async (studio, page) => {
    const listSeeds = () =>
      page
        .locator("#thumbnails button:visible p")
        .evaluateAll((captions) => captions.map((caption) => Number(caption.firstChild.textContent)));
    const assertSearchOrder = async (flags) => {
      studio.runInShell(`rmg search ${TEMPLATE_PATH} --seed 3 --count 50 --top 12 --json ${flags} > winners.json`);
      const expectedSeeds = JSON.parse(studio.readFile("winners.json")).map(({ seed }) => seed);
      assert.ok(expectedSeeds.length > 1);
      await waitUntil(async () => String(await listSeeds()) === String(expectedSeeds));
      await waitForCardCount(page, "pass", expectedSeeds.length);
    };
    await page.click("#open-gallery");
    await page.selectOption("#gallery-count", "50");
    await waitForText(page, "#gallery-status", "50 of 50 valid");
    const barTitles = await page
      .locator("#distributions button", { hasText: "Dice" })
      .locator(".bars span")
      .evaluateAll((bars) => bars.map((bar) => bar.title));
    assert.equal(
      barTitles.reduce((sum, title) => sum + parseInt(title), 0),
      100,
    );

    await page.click("#distributions >> text=Dice");
    await assertSearchOrder("--maximize dice");
    await page.selectOption("#gallery-sort", "spread(dice)");
    await page.selectOption("#gallery-order", "lowest");
    await submitText(page, "#gallery-filter", "dice > 50 and town_x >= 24");
    await assertSearchOrder("--minimize 'spread(dice)' --where 'dice > 50' --where 'town_x >= 24'");
    await submitText(page, "#gallery-filter", "dise > 50");
    await waitForText(page, "#gallery-status", "did you mean dice?");
  },
);
