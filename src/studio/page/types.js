// The types of the HTTP API. Only the type checker loads this file.

/** @typedef {[x: number, y: number]} Cell */
/** @typedef {[x: number, y: number]} Point A position in CSS pixels, or in the plane of grid.js. */
/** @typedef {[left: number, top: number, right: number, bottom: number]} Rect `right` and `bottom` are exclusive. */
/** @typedef {{ x: number, y: number, level: number }} LevelCell */
/** @typedef {"square" | "hex" | "hex_pointy"} GridName */
/** @typedef {number | string | boolean} ParameterValue */
/** @typedef {{ scene: number, level: number, stage: number | null }} ViewSelection */
/** @typedef {{ kind: "zones" | "walk" | "shown" | "stored", name?: string }} Layer */
/** @typedef {{ do: string } & Record<string, unknown>} Action */
/** @typedef {{ kind: "map" | "picture" | "report" | "export", format?: string }} DownloadTarget */

/**
 * @typedef {object} Diagnostic
 * @property {string} message
 * @property {{ file: string, line: number, source: string }[]} trace
 * @property {string[]} details
 * @property {string} [hint]
 * @property {string} kind
 */

/**
 * @typedef {object} Parameter
 * @property {string} key
 * @property {string} label
 * @property {string} help
 * @property {string} stage
 * @property {"int" | "float" | "bool" | "choice" | "text"} type
 * @property {ParameterValue} default
 * @property {number} [min]
 * @property {number} [max]
 * @property {number} [step]
 * @property {boolean} [between] Whether it also accepts numbers between the indexes of its choices.
 * @property {{ id: string, label: string }[]} [choices]
 */

/**
 * @typedef {object} Settings
 * @property {string | null} preset
 * @property {number | null} width
 * @property {number | null} height
 * @property {Record<string, ParameterValue>} parameters
 */

/**
 * @typedef {object} Preset
 * @property {string} id
 * @property {string} label
 * @property {string} description
 * @property {number} width
 * @property {number} height
 * @property {Record<string, ParameterValue>} parameters
 */

/**
 * @typedef {object} Description
 * @property {string} name
 * @property {number} width
 * @property {number} height
 * @property {[number, number]} min_size
 * @property {[number, number]} max_size
 * @property {{ id: string, label: string }[]} stages
 * @property {Parameter[]} parameters
 * @property {Preset[]} presets
 * @property {{ id: string, options: Parameter[], grid?: GridName }[]} exporters
 * @property {string[]} metrics
 * @property {string[]} per_player_metrics
 */

/**
 * @typedef {object} Check
 * @property {string} id
 * @property {"pass" | "warn" | "fail"} status
 * @property {string} message
 * @property {string} [stage] The id of the stage that broke it.
 * @property {boolean} [is_edit_failure] Whether the author's edits broke it.
 * @property {LevelCell[]} [objects]
 */

/**
 * @typedef {object} Report
 * @property {string} name
 * @property {boolean} ok
 * @property {Settings & { seed: number }} request
 * @property {{ id: string, status: string, seconds: number, notes: string[] }[]} stages
 * @property {string[]} notes
 * @property {Check[]} checks
 * @property {Record<string, unknown>} metrics
 */

/**
 * @typedef {object} Scene
 * @property {number} id
 * @property {number} width
 * @property {number} height
 * @property {GridName} grid
 * @property {boolean} isSymmetric Whether its symmetry copies each cell.
 * @property {boolean} hasArt Whether it can be drawn in a tileset.
 * @property {number} levels
 * @property {number} objects
 * @property {Report} report
 * @property {Record<string, unknown> | null} metricsBefore
 * @property {Layer[]} layers
 * @property {{ name: string, color: string, cells: number }[]} tiles
 * @property {{ level: number, cells: Cell[] }[]} authored
 * @property {string[]} heldStages The stages that are kept because an edit depends on them.
 * @property {string[]} playerColors
 */

/**
 * @typedef {object} State
 * @property {number} version
 * @property {number} process
 * @property {string[]} templates
 * @property {string | null} template
 * @property {Description | null} description
 * @property {number} seed
 * @property {string[]} locks
 * @property {Settings} settings The selected settings, which are those of `scene` unless their run failed.
 * @property {Settings} chosen The settings that were changed on the page.
 * @property {Record<string, Record<string, ParameterValue>>} exportOptions The page's, by format and key.
 * @property {Record<string, ParameterValue>} initialExportOptions The command line's, by `KEY` or `FORMAT.KEY`.
 * @property {boolean} hasCustomSize
 * @property {boolean} hasBase
 * @property {boolean} canUndo
 * @property {boolean} canRedo
 * @property {number} runId It changes whenever a run is requested.
 * @property {boolean} busy
 * @property {boolean} writing Whether the files of the scene are being written.
 * @property {{ id: number, text: string }[]} notices They are ordered oldest first.
 * @property {boolean} aborted
 * @property {{ stage: string, attempt: number } | null} progress
 * @property {string[]} prints
 * @property {Diagnostic | null} problem
 * @property {boolean} hasRunFailed Whether `scene` is from an earlier run than the latest.
 * @property {Scene | null} scene
 * @property {Scene | null} unfinished
 */

/**
 * @typedef {object} LayerLegend
 * @property {string | null} [artError] The reason why the map is not drawn in its tileset.
 * @property {string} [mask]
 * @property {number | null} [low]
 * @property {number | null} [high]
 * @property {string[]} [ramp]
 * @property {{ id: number, name: string, at: Cell, color: string }[]} [zones]
 * @property {{ a: number, b: number, kind: "border" | "open" | "portal", at: Cell | null }[]} [links]
 */

/**
 * @typedef {object} MapObject
 * @property {number} id
 * @property {string} kind
 * @property {string} type
 * @property {Cell} at
 * @property {Record<string, unknown>} data
 * @property {string | null} stage It is null for an authored object.
 * @property {{ type: string, count?: number } | null} guard
 * @property {Cell[]} cells They include the cells of a guard that is dragged with the object.
 */

/**
 * @typedef {object} CellInfo
 * @property {Cell} cell
 * @property {{ name: string, color: string, walkable: boolean }} tile
 * @property {string | null} paintedBy
 * @property {boolean} isAuthored Whether the author painted over the tile of that stage.
 * @property {{ id: number, name: string, player?: number } | null} zone
 * @property {MapObject | null} object
 * @property {number | null} value The value of the selected layer at the cell.
 */

/**
 * @typedef {object} PaletteEntry
 * @property {string} name
 * @property {boolean} isDefault Whether only the default catalogue defines it.
 * @property {boolean} isUsed Whether it is on the map.
 */

/**
 * @typedef {object} Palette
 * @property {(PaletteEntry & { color: string, walkable: boolean })[]} tiles
 * @property {(PaletteEntry & { kind: string, cells: Cell[] })[]} objects `cells` are those with the anchor at 0, 0.
 */

export {};
