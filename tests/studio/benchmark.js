// Measures the latency from a save to its pixels in the browser, and the frame intervals of a zoom at 1000 x 1000.
// Usage: RMG=target/release/rmg node tests/studio/benchmark.js [SAVE_COUNT [TEMPLATE...]]
import fs from "node:fs";
import os from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { Studio, appendDeclarations, launchBrowser } from "./harness.js";

const SAVE_COUNT = Number(process.argv[2] ?? 30);
const SHIPPED_TEMPLATES = fs
  .globSync("*.lua", { cwd: new URL("../../templates", import.meta.url) })
  .map((name) => name.slice(0, -".lua".length));
const TEMPLATE_NAMES = process.argv.length > 3 ? process.argv.slice(3) : SHIPPED_TEMPLATES.toSorted();
/** The studio finishes writing the previous map's files in this time, as it would between an author's saves. */
const SAVE_INTERVAL_MS = 400;

await using browser = await launchBrowser();

/**
 * @param {number[]} values
 * @param {number} fraction
 */
const computeQuantile = (values, fraction) =>
  values.toSorted((a, b) => a - b)[Math.floor(fraction * (values.length - 1))];

/** @param {number[]} durationsMs */
function formatDistribution(durationsMs) {
  const median = computeQuantile(durationsMs, 0.5);
  const percentile90 = computeQuantile(durationsMs, 0.9);
  return `median ${median.toFixed(1)} ms, 90th percentile ${percentile90.toFixed(1)} ms`;
}

/**
 * Runs in the page. Sets `window.nextMapTime` to a promise of the time at which the next map has been rendered.
 * @param {HTMLCanvasElement} canvas
 */
function observeNextMap(canvas) {
  const getSceneId = () => JSON.parse(canvas.dataset.frame).overview.sight.scene;
  const previousSceneId = getSceneId();
  window.nextMapTime = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (getSceneId() === previousSceneId) return;
      observer.disconnect();
      // A task that is queued during a frame runs after that frame is rendered.
      setTimeout(() => resolve(Date.now()));
    });
    observer.observe(canvas, { attributeFilter: ["data-frame"] });
  });
}

/**
 * Runs in the page. Zooms in and out around a moving point with one wheel event per frame, and returns the intervals.
 * @param {HTMLCanvasElement} canvas
 */
async function recordFrameIntervals(canvas) {
  const FRAME_COUNT = 240;
  const FRAMES_PER_DIRECTION = 60;
  const bounds = canvas.getBoundingClientRect();
  const intervalsMs = [];
  let previousTime = await new Promise(requestAnimationFrame);
  for (let frameIndex = 0; frameIndex < FRAME_COUNT; frameIndex++) {
    const clientX = bounds.x + bounds.width / 2 + 200 * Math.sin(frameIndex / 20);
    const clientY = bounds.y + bounds.height / 2;
    const isZoomingIn = Math.floor(frameIndex / FRAMES_PER_DIRECTION) % 2 === 0;
    canvas.dispatchEvent(new WheelEvent("wheel", { deltaY: isZoomingIn ? -20 : 20, clientX, clientY }));
    const time = await new Promise(requestAnimationFrame);
    intervalsMs.push(time - previousTime);
    previousTime = time;
  }
  return intervalsMs;
}

/**
 * Each save uses another seed and paints another cell, so that it changes the picture.
 * @param {string} templateName
 * @param {string} flags
 * @param {number} targetMs
 */
async function measureSaveLatency(templateName, flags, targetMs) {
  const templatePath = `templates/${templateName}.lua`;
  await using studio = new Studio();
  studio.copyBuiltInPack();
  await studio.startProcess(`${templatePath} ${flags}`.trim());
  const page = await studio.openPage(browser);
  const originalSource = String(studio.readFile(templatePath));
  const latenciesMs = [];
  const generationTimesMs = [];
  for (let index = 0; index < SAVE_COUNT; index++) {
    await studio.waitForNewMap(() => studio.sendAction({ do: "seed", seed: index + 1 }));
    await page.locator("#map").evaluate(observeNextMap);
    await sleep(SAVE_INTERVAL_MS);
    const stage = `t:stage("mark", function(map) map:paint(map:rect({ ${index}, 0 }, { ${index}, 0 }), "void") end)`;
    const startTime = Date.now();
    studio.writeFile(templatePath, appendDeclarations(originalSource, stage));
    latenciesMs.push((await page.evaluate(() => window.nextMapTime)) - startTime);
    generationTimesMs.push((await studio.getState()).scene.report.metrics.seconds * 1000);
  }
  const targetStatus = computeQuantile(latenciesMs, 0.5) < targetMs ? "met" : "MISSED";
  const latency = `${formatDistribution(latenciesMs)} (target ${targetMs}: ${targetStatus})`;
  const generationMs = computeQuantile(generationTimesMs, 0.5).toFixed(1);
  console.log(
    `${templateName} ${flags || "at its default size"}: save to pixels ${latency}; generating ${generationMs} ms`,
  );
}

async function measureFrameIntervals() {
  await using studio = new Studio();
  studio.copyBuiltInPack();
  await studio.startProcess("battlefield --seed 3 --size 1000 --no-picture");
  const page = await studio.openPage(browser);
  const intervalsMs = await page.locator("#map").evaluate(recordFrameIntervals);
  console.log(`pan and zoom at 1000 x 1000: frame interval ${formatDistribution(intervalsMs)}`);
}

console.log(`${os.availableParallelism()} cores, load ${os.loadavg()[0].toFixed(1)}, seeds 1 to ${SAVE_COUNT}`);
if (TEMPLATE_NAMES.includes("hommv")) await measureSaveLatency("hommv", "--size 216", 100);
for (const name of TEMPLATE_NAMES) await measureSaveLatency(name, "", 200);
if (TEMPLATE_NAMES.includes("battlefield")) await measureFrameIntervals();
