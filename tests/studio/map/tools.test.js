// The tools that paint terrain and add objects, and picking objects by their icons.
import assert from "node:assert/strict";
import {
  DEFAULT_ARGUMENTS,
  getTileName,
  isGrass,
  isWater,
  replaceText,
  testStudio,
  testTemplate,
  waitForText,
} from "../fixture.js";
import { waitUntil } from "../harness.js";

const SYMMETRIC_SOURCE = `local t = require("rmg").template { size = 32, symmetry = "rotate2" }
t:catalogue { objects = { host = { kind = "troop", shape = "E", icon = "test/large" } } }
t:stage("ground", function(map) map:paint(map.all, "grass") map:add_start({ 3, 28 }) end)
t:stage("loot", function(map) map:place("chest", { on = map:rect({ 6, 4 }, { 25, 10 }), count = 3 }) end)
return t`;

testTemplate(
  "paints with the symmetry, undoes, erases, and keeps the paint in a reroll and a restart",
  SYMMETRIC_SOURCE,
  async (studio, page) => {
    const originalMap = await studio.downloadMap();
    await page.keyboard.press("b");
    await page.selectOption("#brush-tile", "water");
    await studio.waitForNewMap(() => studio.dragMouse([8, 13], [14, 13]));
    const paintedMap = await studio.downloadMap();
    const listTiles = (map) =>
      [
        [7, 12],
        [15, 14],
        [24, 19],
        [16, 17],
        [11, 15],
      ].map((cell) => getTileName(map, cell));
    assert.deepEqual(listTiles(paintedMap), ["water", "water", "water", "water", "grass"]);
    assert.deepEqual(paintedMap.objects, originalMap.objects);
    await waitUntil(async () => isWater(await studio.getCellColor([20, 18])));
    await studio.waitForNewMap(() => page.keyboard.press("Control+z"));
    assert.deepEqual(await studio.downloadMap(), originalMap);
    await studio.waitForNewMap(() => page.click("#redo"));

    await studio.waitForNewMap(() => page.click("#reroll"));
    const rerolledMap = await studio.downloadMap();
    assert.notEqual(rerolledMap.generation.seed, paintedMap.generation.seed);
    await studio.stopProcess();
    await studio.startProcess(DEFAULT_ARGUMENTS, new URL(studio.url).port);
    await waitForText(page, "#notices", "Resumed");
    const resumedMap = await studio.downloadMap();
    assert.deepEqual(resumedMap.levels, paintedMap.levels);
    assert.deepEqual(resumedMap, rerolledMap);
    await studio.moveMouse([11, 13]);
    await waitForText(page, "#tooltip", "Painted byyou (authored)");

    await page.click("#tool-eraser");
    await page.click("#symmetric-copies");
    await studio.waitForNewMap(() => studio.clickCell([8, 13]));
    assert.deepEqual(listTiles(await studio.downloadMap()), ["grass", "water", "water", "water", "grass"]);
  },
);

testStudio("applies strokes that follow each other without a pause, and cancels one with Esc", async (studio, page) => {
  await page.click("#tool-brush");
  await page.selectOption("#brush-tile", "snow");
  await page.fill("#brush-radius", "0");
  await studio.moveMouse([35, 30]);
  await page.mouse.down();
  await page.keyboard.press("Escape");
  await page.mouse.up();
  const points = await Promise.all([14, 16, 18, 20, 22].map((y) => studio.toPagePoint([35, y])));
  for (const point of points) await page.mouse.click(...point);
  await waitUntil(async () => (await studio.downloadMap()).edits?.terrain[0].runs.length === points.length);
  assert.deepEqual((await studio.downloadMap()).edits.terrain[0].runs.at(-1), [22, 35, 1]);
  await waitUntil(async () => isGrass(await studio.getCellColor([35, 30])));
});

testTemplate(
  "adds objects from the catalogue with their copies, and lists them in the key",
  SYMMETRIC_SOURCE,
  async (studio, page) => {
    const listAuthored = async () =>
      (await studio.downloadMap()).objects
        .filter((object) => !object.generated)
        .map(({ type, at, count }) => [type, at, count]);
    await waitForText(page, "#icon-key li", "Chest6");
    await page.keyboard.press("a");
    await page.selectOption("#object-type", "gold_mine");
    await studio.waitForNewMap(() => studio.clickCell([10, 14]));
    await page.selectOption("#object-type", "wolf");
    await replaceText(page, "#object-count", "7");
    await studio.waitForNewMap(() => studio.clickCell([26, 13]));
    const expected = [
      ["gold_mine", [10, 14], undefined],
      ["gold_mine", [21, 17], undefined],
      ["wolf", [26, 13], 7],
      ["wolf", [5, 18], 7],
    ];
    assert.deepEqual(await listAuthored(), expected);
    await waitForText(page, "#icon-key li", "Gold mine2");
    const iconUrls = await page
      .locator("#icon-key canvas")
      .evaluateAll((canvases) => canvases.map((canvas) => canvas.toDataURL()));
    assert.equal(new Set(iconUrls).size, 3);
    assert.ok((await studio.waitForNewMap(() => page.click("#reroll"))).scene.report.ok);
    assert.deepEqual(await listAuthored(), expected);
  },
);

testStudio("hovers and drags an object anywhere on its icon", async (studio, page) => {
  studio.writeFile("scripts/icons/test.toml", '[large]\nsize = 5\nparts = ["#ff0000 M0 0H100V100H0Z"]');
  const source = SYMMETRIC_SOURCE.replace("map:add_start", 'map:put("host", { 10, 14 }) map:add_start');
  await studio.waitForNewMap(() => studio.writeFile("templates/meadow.lua", source));
  await studio.moveMouse([13, 14]);
  await waitForText(page, "#tooltip", "Grass13, 14");
  await studio.moveMouse([12, 16]);
  await waitForText(page, "#tooltip", "Host12, 16");
  const { scene } = await studio.waitForNewMap(() => studio.dragMouse([12, 16], [9, 17]));
  assert.deepEqual(scene.authored[0].cells, [[7, 15]]);
});

testTemplate(
  "lists the template's own tiles and objects first, and selects one that is on the map",
  `local t = require("rmg").template { size = 32 }
t:catalogue { tiles = { ash = {}, heath = {} }, objects = { barrel = {}, crate = {} } }
t:stage("all", function(map) map:paint(map.all, "heath") map:place("crate") map:place("artifact") end)
return t`,
  async (_, page) => {
    for (const [key, selector, expectedNames] of [
      ["b", "#brush-tile", ["ash", "heath", "bridge"]],
      ["a", "#object-type", ["barrel", "crate", "artifact"]],
    ]) {
      await page.keyboard.press(key);
      await waitUntil(async () => (await page.inputValue(selector)) === expectedNames[1]);
      const names = await page
        .locator(`${selector} option`)
        .evaluateAll((options) => options.map(({ value }) => value));
      assert.deepEqual(names.slice(0, 3), expectedNames);
    }
  },
);
