// The client of the server's HTTP API.
/** @import { Action, Diagnostic } from "./types.js" */
import { showToast } from "./dom.js";
import { adaptHint, createMessageNodes } from "./messages.js";

const LINE_FEED = 0x0a;

/** The server rejected a call. */
export class ApiError extends Error {
  /** @param {Diagnostic} diagnostic */
  constructor({ kind, message, hint }) {
    const pageHint = adaptHint(hint);
    super(pageHint ? `${message} (${pageHint})` : message);
    /** Whether the call referred to a scene that has been replaced. */
    this.isOutdated = kind === "outdated";
  }
}

/**
 * Reads the body of `response`. For a picture, this takes half the time of `response.arrayBuffer`.
 * @param {Response} response
 */
async function readBody({ headers, body }) {
  const bytes = new Uint8Array(Number(headers.get("Content-Length")));
  const reader = /** @type {ReadableStream<Uint8Array>} */ (body).getReader();
  let length = 0;
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    bytes.set(chunk.value, length);
    length += chunk.value.length;
  }
  return bytes;
}

/**
 * @param {Uint8Array} rgbBytes
 * @param {number} width
 */
function createImageData(rgbBytes, width) {
  const image = new ImageData(width, rgbBytes.length / 3 / width);
  const pixels = new DataView(image.data.buffer);
  for (let source = 0, target = 0; source < rgbBytes.length; source += 3, target += 4) {
    pixels.setInt32(
      target,
      (rgbBytes[source] << 24) | (rgbBytes[source + 1] << 16) | (rgbBytes[source + 2] << 8) | 0xff,
    );
  }
  return image;
}

/**
 * Sends a call. The response is one line of JSON, followed by the bytes of a picture or a file, if any.
 * @param {string} name
 * @param {object} parameters
 * @param {AbortSignal} [signal]
 * @returns {Promise<{ json: any, bytes: Uint8Array<ArrayBuffer> }>}
 */
export async function callServer(name, parameters, signal) {
  const response = await fetch("call", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ call: name, ...parameters }),
    signal,
  });
  const body = await readBody(response);
  const jsonLength = body.indexOf(LINE_FEED);
  const json = JSON.parse(new TextDecoder().decode(body.subarray(0, jsonLength)));
  if (!response.ok) throw new ApiError(json);
  return { json, bytes: body.subarray(jsonLength + 1) };
}

/**
 * Sends a call whose response has a PNG, or RGB pixels and their `rgbWidth`, and decodes that.
 * @param {string} name
 * @param {object} parameters
 * @returns {Promise<{ json: any, bitmap: ImageBitmap }>}
 */
export async function fetchImage(name, parameters) {
  const { json, bytes } = await callServer(name, parameters);
  const source = json.rgbWidth ? createImageData(bytes, json.rgbWidth) : new Blob([bytes], { type: "image/png" });
  return { json, bitmap: await createImageBitmap(source) };
}

/** @param {unknown} error */
export function showError(error) {
  const isNetworkError = error instanceof TypeError;
  const message = isNetworkError ? "rmg watch does not answer" : /** @type {Error} */ (error).message;
  showToast(createMessageNodes(message), "fail");
}

/** @type {Promise<unknown>} */
let actionQueue = Promise.resolve();

/**
 * Sends `action` after all earlier actions have completed, so that the server applies them in order.
 * @param {Action} action
 * @returns {Promise<number>} the version of the state that includes the action, or 0 if it was rejected
 */
export function sendAction(action) {
  const version = actionQueue.then(async () => {
    try {
      const { json } = await callServer("act", { action });
      if (json.notice) showToast([json.notice]);
      return json.version;
    } catch (error) {
      showError(error);
      return 0;
    }
  });
  actionQueue = version;
  return version;
}
