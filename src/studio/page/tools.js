// The editing tools that paint terrain and add objects, and their options.
/** @import { Cell, Palette, PaletteEntry } from "./types.js" */
/** @import { StrokePreview } from "./store.js" */
import { callServer, sendAction } from "./api.js";
import { createElement, getElement, renderIfChanged, setSliderValue, showToast } from "./dom.js";
import { formatLabel } from "./format.js";
import { listDiscCells, translateCell } from "./grid.js";
import { arePicturesCurrent, pictureListeners, pictures } from "./pictures.js";
import { requestRedraw } from "./renderer.js";
import { highlights, state, updateViewOptions, waitForRun } from "./store.js";
import { clamp, coalesceCalls, isJsonEqual } from "./utilities.js";

const TOOL_NAMES = /** @type {const} */ (["select", "brush", "eraser", "add"]);
const ERASER_COLOR = "#e9e7e1";
/** A longer path would exceed the server's limit on the size of a call, so it is painted as several strokes. */
const MAX_PATH_LENGTH = 4000;
const MAX_CREATURE_COUNT = 1_000_000;

/** @type {{ name: (typeof TOOL_NAMES)[number] }} */
export const tool = { name: "select" };

const tileSelect = /** @type {HTMLSelectElement} */ (getElement("brush-tile"));
const radiusSlider = /** @type {HTMLInputElement} */ (getElement("brush-radius"));
const typeSelect = /** @type {HTMLSelectElement} */ (getElement("object-type"));
const countInput = /** @type {HTMLInputElement} */ (getElement("object-count"));
const copiesCheckbox = /** @type {HTMLInputElement} */ (getElement("symmetric-copies"));

/** @type {Palette & { sceneId?: number, template?: string | null }} */
let palette = { tiles: [], objects: [] };
let editQueue = Promise.resolve();

const getRadius = () => Number(radiusSlider.value);
const findSelectedTile = () => palette.tiles.find(({ name }) => name === tileSelect.value);
const findSelectedType = () => palette.objects.find(({ name }) => name === typeSelect.value);
const isPaintTool = () => tool.name === "brush" || tool.name === "eraser";

/** @param {typeof tool.name} name */
export function selectTool(name) {
  tool.name = name;
  // Only the map after the last stage is editable.
  updateViewOptions(name === "select" ? {} : { stageId: null });
}

/** @param {number} delta */
export function changeRadius(delta) {
  radiusSlider.value = String(getRadius() + delta);
  updateViewOptions({});
}

/**
 * Returns the cells that the tool would change at `cell`, or undefined for the Select tool.
 * @param {Cell} cell
 */
export function listToolCells(cell) {
  if (isPaintTool()) return listDiscCells(cell, getRadius() + 0.5);
  if (tool.name === "add") return findSelectedType()?.cells.map((offset) => translateCell(offset, [0, 0], cell));
  return undefined;
}

/**
 * Sends `edit` when the earlier edits are applied, because the server rejects an edit during a run.
 * @param {object} edit
 */
function enqueueEdit(edit) {
  const identifyMap = () => [state.template, state.seed];
  const mapId = identifyMap();
  const completeEdit = { ...edit, level: pictures?.overview.request.sight.level, copies: copiesCheckbox.checked };
  editQueue = editQueue.then(async () => {
    await waitForRun(0);
    if (!isJsonEqual(identifyMap(), mapId)) return showToast(["The map changed, so the edit was discarded."], "warn");
    return waitForRun(await sendAction({ do: "edit", scene: state.scene?.id, edit: completeEdit }));
  });
  return editQueue;
}

/**
 * Starts a stroke at `cell`. Returns null unless the tool paints.
 * @param {Cell} cell
 * @returns {StrokePreview | null}
 */
export function beginStroke(cell) {
  const color = tool.name === "eraser" ? ERASER_COLOR : findSelectedTile()?.color;
  if (!isPaintTool() || !color) return null;
  const stroke = { path: [cell], radius: getRadius(), color };
  highlights.strokes.push(stroke);
  requestRedraw();
  return stroke;
}

/**
 * @param {StrokePreview} stroke
 * @param {Cell} cell
 */
export function extendStroke(stroke, cell) {
  if (isJsonEqual(cell, stroke.path.at(-1))) return;
  stroke.path.push(cell);
  requestRedraw();
}

/** @param {StrokePreview} stroke */
export function removeStroke(stroke) {
  highlights.strokes = highlights.strokes.filter((other) => other !== stroke);
  requestRedraw();
}

function removeProcessedStrokes() {
  if (arePicturesCurrent()) highlights.strokes.filter((stroke) => stroke.isProcessed).forEach(removeStroke);
}

/** @param {StrokePreview} stroke */
export function commitStroke(stroke) {
  const { path, radius } = stroke;
  const tile = tool.name === "eraser" ? null : tileSelect.value;
  for (let start = 0; start < path.length; start += MAX_PATH_LENGTH) {
    void enqueueEdit({ kind: "paint", tile, radius, path: path.slice(start, start + MAX_PATH_LENGTH + 1) });
  }
  void editQueue.then(() => {
    stroke.isProcessed = true;
    removeProcessedStrokes();
  });
}

/**
 * Applies the tool once at `cell`.
 * @param {Cell} cell
 */
export function applyTool(cell) {
  const stroke = beginStroke(cell);
  if (stroke) {
    commitStroke(stroke);
  } else if (tool.name === "add") {
    const count = clamp(Math.round(Number(countInput.value)), 1, MAX_CREATURE_COUNT);
    countInput.value = String(count);
    void enqueueEdit({ kind: "add", type: typeSelect.value, at: cell, count });
  }
}

/**
 * Fills `select` with the names of `items` in the groups of `getGroup`, the template's own first. It keeps its value if
 * that is still a choice, and otherwise selects the first item that is on the map.
 * @template {PaletteEntry} Item
 * @param {HTMLSelectElement} select
 * @param {Item[]} items
 * @param {(item: Item) => string} getGroup
 */
function renderChoices(select, items, getGroup) {
  const defaultSuffix = items.every((item) => item.isDefault) ? "" : " (default catalogue)";
  const sortedItems = items.toSorted(
    (a, b) => Number(a.isDefault) - Number(b.isDefault) || getGroup(a).localeCompare(getGroup(b)),
  );
  const selectedItem =
    items.find(({ name }) => name === select.value) ?? sortedItems.find((item) => item.isUsed) ?? sortedItems[0];
  /** @param {Item} item */
  const createOption = ({ name }) => createElement("option", { value: name }, formatLabel(name));
  const groups = [...Map.groupBy(sortedItems, (item) => getGroup(item) + (item.isDefault ? defaultSuffix : ""))];
  const namesByGroup = groups.map(([label, members]) => [label, members.map(({ name }) => name)]);
  renderIfChanged(select, namesByGroup, () =>
    groups.map(([label, members]) => createElement("optgroup", { label }, ...members.map(createOption))),
  );
  select.value = selectedItem?.name ?? "";
}

const fetchPalette = coalesceCalls(async () => {
  const sceneId = state.scene?.id;
  const { template } = state;
  if (sceneId === palette.sceneId) return;
  // The call fails if the scene was replaced, and the next scene repeats it.
  const response = await callServer("palette", { scene: sceneId }).catch(() => null);
  if (!response) return;
  if (palette.template !== template) tileSelect.value = typeSelect.value = "";
  palette = { ...response.json, sceneId, template };
  const tiles = palette.tiles.filter(({ name }) => name !== "void");
  renderChoices(tileSelect, tiles, ({ walkable }) => (walkable ? "Open" : "Unwalkable"));
  renderChoices(typeSelect, palette.objects, ({ kind }) => formatLabel(kind));
  updateViewOptions({});
});

export function renderTools() {
  getElement("tool-name").textContent = tool.name;
  for (const name of TOOL_NAMES) getElement(`tool-${name}`).ariaPressed = String(name === tool.name);
  const isVisibleById = {
    "tool-options": tool.name !== "select" && state.scene,
    "brush-tile-row": tool.name === "brush",
    "brush-radius-row": isPaintTool(),
    "object-type-row": tool.name === "add",
    "object-count-row": tool.name === "add" && findSelectedType()?.kind === "guard",
    "symmetric-copies-row": state.scene?.isSymmetric,
  };
  for (const [id, isVisible] of Object.entries(isVisibleById)) getElement(id).hidden = !isVisible;
  getElement("brush-swatch").style.background = findSelectedTile()?.color ?? "";
  getElement("brush-width").textContent = String(2 * getRadius() + 1);
  setSliderValue(radiusSlider, getRadius());
  if (tool.name !== "select" && state.scene) void fetchPalette();
}

for (const name of TOOL_NAMES) getElement(`tool-${name}`).onclick = () => selectTool(name);
for (const input of [tileSelect, radiusSlider, typeSelect]) input.oninput = () => updateViewOptions({});
pictureListeners.push(removeProcessedStrokes);
