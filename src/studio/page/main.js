// The entry point: connects the modules of the page, and long-polls the server's state.
/** @import { IconName } from "./dom.js" */
/** @import { ViewSelection } from "./types.js" */
import { callServer } from "./api.js";
import { cameraListeners, zoomIn, zoomOut, zoomToFit } from "./camera.js";
import { renderControls } from "./controls.js";
import { createIcon, getElement } from "./dom.js";
import { renderGallery } from "./gallery.js";
import { updateHover } from "./hover.js";
import { renderIconKey } from "./icon-key.js";
import { renderLegend, renderTabs } from "./layers.js";
import { renderNotices } from "./notices.js";
import { arePicturesCurrent, fetchPictures, pictureListeners, pictures } from "./pictures.js";
import { cancelGesture } from "./pointer.js";
import { requestRedraw } from "./renderer.js";
import { renderReport } from "./report.js";
import { clearHighlights, selectObject } from "./selection.js";
import { registerShortcuts } from "./shortcuts.js";
import { renderStages } from "./stages.js";
import { renderStatus, showDisconnected } from "./status.js";
import { addChangeListener, highlights, setState, state } from "./store.js";
import { renderToolbar } from "./toolbar.js";
import { renderTools } from "./tools.js";
import { isJsonEqual } from "./utilities.js";

/** A picture with a higher resolution is fetched this long after the last camera movement. */
const CAMERA_DEBOUNCE_MS = 80;
/** The key to the icons is fetched after the map has been painted, so that it does not delay that. */
const ICON_KEY_DELAY_MS = 50;
/** The panels are rendered after a new map has been painted, or at the latest this long after it was generated. */
const MAX_PANEL_DELAY_MS = 100;
const RECONNECT_DELAY_MS = 500;

for (const button of document.querySelectorAll("button")) {
  if (button.dataset.icon) button.prepend(createIcon(/** @type {IconName} */ (button.dataset.icon)));
}
getElement("zoom-in").onclick = zoomIn;
getElement("zoom-out").onclick = zoomOut;
getElement("zoom-to-fit").onclick = zoomToFit;
registerShortcuts();

/** It is defined while the panels wait for a new map. */
let panelTimer = /** @type {number | undefined} */ (undefined);

function renderPanels() {
  clearTimeout(panelTimer);
  panelTimer = undefined;
  renderToolbar();
  renderStatus();
  renderTabs();
  renderLegend();
  renderTools();
  renderControls();
  renderStages();
  renderReport();
  renderNotices();
  renderGallery();
  void updateHover();
}

addChangeListener(() => {
  void fetchPictures();
  if (!state) return;
  if (highlights.drag && state.problem && !cancelGesture()) clearHighlights();
  if (pictures && !arePicturesCurrent()) panelTimer ??= setTimeout(renderPanels, MAX_PANEL_DELAY_MS);
  else renderPanels();
});

let debounceTimer = 0;
cameraListeners.push(requestRedraw, () => {
  clearTimeout(debounceTimer);
  debounceTimer = setTimeout(fetchPictures, CAMERA_DEBOUNCE_MS);
});

/** @type {ViewSelection | undefined} */
let previousSelection;
pictureListeners.push(requestRedraw, () => {
  // A task that is queued during a frame runs after that frame is painted.
  requestAnimationFrame(() => setTimeout(renderPanels));
  setTimeout(renderIconKey, ICON_KEY_DELAY_MS);
  const selection = pictures?.overview.request.sight;
  // An active drag continues, so that its drop is rejected with a message.
  if (selection?.scene !== previousSelection?.scene) clearHighlights();
  else if (!isJsonEqual(selection, previousSelection)) selectObject(null);
  previousSelection = selection;
});

// All tabs of a browser share six connections to a server, so a hidden tab aborts its long poll.
let pollController = new AbortController();

/** @param {AbortSignal} signal */
async function pollState(signal) {
  let lastVersion = 0;
  while (!signal.aborted) {
    const response = await callServer("state", { last_version: lastVersion }, signal).catch(() => null);
    // Another rmg process may use the same ids for other scenes, and may serve another version of the page.
    if (response && state && response.json.process !== state.process) return location.reload();
    if (response) {
      setState(response.json);
    } else if (!signal.aborted) {
      showDisconnected();
      await new Promise((resolve) => setTimeout(resolve, RECONNECT_DELAY_MS));
    }
    lastVersion = response?.json.version ?? 0;
  }
}

document.addEventListener("visibilitychange", () => {
  pollController.abort();
  pollController = new AbortController();
  if (!document.hidden) void pollState(pollController.signal);
});
void pollState(pollController.signal);
