// The gallery: a range of seeds with the current settings, locks and edits, filtered and sorted by their metrics.
import { callServer, sendAction } from "./api.js";
import { createElement, createIcon, createMutedText, getElement, renderIfChanged, setChildren } from "./dom.js";
import { formatValue } from "./format.js";
import { loadSamples, pruneSamples, samplesBySeed } from "./gallery-samples.js";
import { createHistogram } from "./histogram.js";
import { createMessageNodes, formatPlainMessage } from "./messages.js";
import { state } from "./store.js";
import { clamp } from "./utilities.js";

const THUMBNAIL_COUNT = 12;
const THUMBNAIL_SIZE_PIXELS = 560;
/** The results are updated after this many seeds. */
const BATCH_SIZE = 100;
const AGGREGATE_NAMES = ["min", "max", "sum", "mean", "spread"];

/** @typedef {{ seed: number, value?: number }} Match `value` is that of the metric by which it was sorted. */

const dialog = /** @type {HTMLDialogElement} */ (getElement("gallery"));
const countSelect = /** @type {HTMLSelectElement} */ (getElement("gallery-count"));
const filterInput = /** @type {HTMLInputElement} */ (getElement("gallery-filter"));
const sortSelect = /** @type {HTMLSelectElement} */ (getElement("gallery-sort"));
const orderSelect = /** @type {HTMLSelectElement} */ (getElement("gallery-order"));
const cards = Array.from({ length: THUMBNAIL_COUNT }, () => {
  const canvas = createElement("canvas", { width: THUMBNAIL_SIZE_PIXELS, height: THUMBNAIL_SIZE_PIXELS });
  const caption = createElement("p");
  return { canvas, caption, button: createElement("button", {}, canvas, caption) };
});
getElement("thumbnails").append(...cards.map((card) => card.button));

let firstSeed = 0;
let loadController = new AbortController();
/**
 * The run with whose settings and scripts the cached samples were generated.
 * @type {number | undefined}
 */
let sampledRunId;

const getSeedCount = () => Number(countSelect.value);
const listSeeds = () => Array.from({ length: getSeedCount() }, (_, index) => firstSeed + index);
const listConditions = () => (filterInput.value.trim() ? [filterInput.value] : []);
const listMetricNames = () => [...(state.description?.metrics ?? []), "attempts", "seconds"];

/**
 * Draws `bitmap` centred on `canvas`. Without a bitmap, only clears the canvas.
 * @param {HTMLCanvasElement} canvas
 * @param {ImageBitmap | null} [bitmap]
 */
function drawThumbnail(canvas, bitmap) {
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.clearRect(0, 0, canvas.width, canvas.height);
  if (!bitmap) return;
  const scale = THUMBNAIL_SIZE_PIXELS / Math.max(bitmap.width, bitmap.height);
  const width = bitmap.width * scale;
  const height = bitmap.height * scale;
  context.imageSmoothingQuality = "medium";
  context.drawImage(bitmap, (canvas.width - width) / 2, (canvas.height - height) / 2, width, height);
}

/** @param {Match[]} matches */
function renderCards(matches) {
  for (const [index, { button, canvas, caption }] of cards.entries()) {
    button.hidden = index >= matches.length;
    if (button.hidden) continue;
    const { seed, value } = matches[index];
    const { thumbnail, errors = [] } = samplesBySeed.get(seed) ?? {};
    const status = thumbnail === undefined ? "" : errors.length > 0 ? "fail" : "pass";
    const title = errors.map(formatPlainMessage).join("\n");
    Object.assign(button, { className: status, title, ariaCurrent: String(seed === state.seed) });
    button.onclick = () => {
      dialog.close();
      return sendAction({ do: "seed", seed });
    };
    const valueText = value !== undefined && createMutedText(formatValue(value));
    setChildren(caption, [
      status ? String(seed) : createMutedText(String(seed)),
      valueText,
      status && createIcon(status),
    ]);
    drawThumbnail(canvas, thumbnail);
  }
}

/**
 * Returns the values of the metric `name` in the valid maps of `seeds`.
 * @param {string} name
 * @param {number[]} seeds
 */
function listMetricValues(name, seeds) {
  const samples = seeds.map((seed) => samplesBySeed.get(seed)).filter((sample) => sample?.errors.length === 0);
  return samples.flatMap((sample) => sample?.metrics[name]).filter((value) => typeof value === "number");
}

/** @param {string} name */
function sortByMetric(name) {
  if (sortSelect.value === name) orderSelect.selectedIndex = 1 - orderSelect.selectedIndex;
  sortSelect.value = name;
  void loadGallery();
}

/** @param {Match[]} matches */
function renderMetrics(matches) {
  const matchingSeeds = matches.map(({ seed }) => seed);
  const valueLists = listMetricNames().map((name) => ({
    name,
    values: listMetricValues(name, listSeeds()),
    matchingValues: listMetricValues(name, matchingSeeds),
  }));
  renderIfChanged(getElement("distributions"), [valueLists, sortSelect.value], () =>
    valueLists.map(({ name, values, matchingValues }) => {
      const properties = {
        title: `Sort by ${name}`,
        ariaPressed: String(name === sortSelect.value),
        onclick: () => sortByMetric(name),
      };
      return values.length > 0 && createElement("button", properties, ...createHistogram(name, values, matchingValues));
    }),
  );
}

/** Lists each metric as a sort key and, if it has several values, their aggregates. */
function renderSortKeys() {
  const { value: selectedKey } = sortSelect;
  const samples = [...samplesBySeed.values()];
  const keys = listMetricNames().flatMap((name) => {
    const isList = selectedKey.endsWith(`(${name})`) || samples.some(({ metrics }) => Array.isArray(metrics[name]));
    return [name, ...(isList ? AGGREGATE_NAMES.map((aggregate) => `${aggregate}(${name})`) : [])];
  });
  renderIfChanged(sortSelect, keys, () =>
    ["", ...keys].map((key) => createElement("option", { value: key, selected: key === selectedKey }, key || "seed")),
  );
  orderSelect.disabled = !sortSelect.value;
}

/** @returns {Promise<Match[]>} */
async function fetchMatches() {
  const objective = sortSelect.value || null;
  const conditions = listConditions();
  if (!objective && conditions.length === 0) return listSeeds().map((seed) => ({ seed }));
  const range = { first_seed: firstSeed, seed_count: getSeedCount() };
  /** @type {{ json: Match[] }} */
  const { json } = await callServer("rank", {
    ...range,
    conditions,
    objective,
    is_maximized: orderSelect.value === "highest",
  });
  return objective ? json : json.map(({ seed }) => ({ seed }));
}

/**
 * @param {string} message
 * @param {"" | "fail"} statusClass
 */
function showGalleryStatus(message, statusClass = "") {
  setChildren(getElement("gallery-status"), createMessageNodes(message));
  getElement("gallery-status").className = statusClass;
}

/**
 * Samples all seeds in batches, and displays the best matches after each.
 * @param {AbortSignal} signal
 */
async function loadMatches(signal) {
  const seeds = listSeeds();
  const isRanked = Boolean(sortSelect.value) || listConditions().length > 0;
  // An invalid condition is reported before any map is generated.
  let matches = await fetchMatches();
  const showSampleCount = () => showGalleryStatus(`Generating: ${samplesBySeed.size} of ${seeds.length}`);
  const renderProgress = () => {
    showSampleCount();
    renderCards(matches);
  };
  signal.throwIfAborted();
  renderProgress();
  if (!isRanked || seeds.length === THUMBNAIL_COUNT)
    await loadSamples(seeds.slice(0, THUMBNAIL_COUNT), true, signal, renderProgress);
  for (let start = 0; start < seeds.length; start += BATCH_SIZE) {
    await loadSamples(seeds.slice(start, start + BATCH_SIZE), false, signal, showSampleCount);
    matches = await fetchMatches();
    signal.throwIfAborted();
    renderSortKeys();
    renderMetrics(matches);
    renderCards(matches);
    const displayedSeeds = matches.slice(0, THUMBNAIL_COUNT).map(({ seed }) => seed);
    await loadSamples(displayedSeeds, true, signal, renderProgress);
    signal.throwIfAborted();
  }
  const validCount = seeds.filter((seed) => samplesBySeed.get(seed)?.errors.length === 0).length;
  showGalleryStatus(`${validCount} of ${seeds.length} valid${isRanked ? `, ${matches.length} matching` : ""}`);
}

async function loadGallery() {
  loadController.abort();
  loadController = new AbortController();
  const { signal } = loadController;
  const lastSeed = firstSeed + getSeedCount() - 1;
  const lockSuffix = state.locks.length > 0 ? `, keeping ${state.locks.join(", ")}` : "";
  getElement("gallery-title").textContent = `Seeds ${firstSeed} to ${lastSeed}${lockSuffix}`;
  pruneSamples((seed) => sampledRunId === state.runId && seed >= firstSeed && seed <= lastSeed);
  sampledRunId = state.runId;
  renderSortKeys();
  try {
    await loadMatches(signal);
  } catch (error) {
    if (signal.aborted) return;
    showGalleryStatus(/** @type {Error} */ (error).message, "fail");
    renderCards([]);
  }
}

/** @param {number} startSeed */
function showSeedRange(startSeed) {
  firstSeed = clamp(startSeed, 0, Number.MAX_SAFE_INTEGER - getSeedCount() + 1);
  void loadGallery();
}

export function openGallery() {
  // A lock changes the maps without a run.
  pruneSamples(() => false);
  dialog.showModal();
  showSeedRange(state.seed);
  cards[0].button.focus();
}

export function renderGallery() {
  if (!dialog.open || state.runId === sampledRunId) return;
  loadController.abort();
  pruneSamples(() => false);
  if (state.busy) renderCards(listSeeds().map((seed) => ({ seed })));
  else void loadGallery();
}

dialog.onclose = () => dialog.open || loadController.abort();
for (const input of [countSelect, filterInput, sortSelect, orderSelect])
  input.onchange = () => showSeedRange(firstSeed);
getElement("open-gallery").onclick = openGallery;
getElement("gallery-previous").onclick = () => showSeedRange(firstSeed - getSeedCount());
getElement("gallery-next").onclick = () => showSeedRange(firstSeed + getSeedCount());
getElement("gallery-close").onclick = () => dialog.close();
