-- The entry points that the engine calls.
local Template = require "rmg.template"
local attempts = require "rmg.attempts"
local catalogues = require "rmg.catalogue"
local core = require "rmg.core"
local create_map_handles = require "rmg.map"
local locks = require "rmg.locks"
local parameters = require "rmg.parameters"
local references = require "rmg.references"
local request = require "rmg.request"
local tables = require "rmg.tables"
local validation = require "rmg.validation"
local variables = require "rmg.variables"

local main = {}

---How a run treats its base map's edits. `Pass` in src/engine/edits.rs describes the fields.
---@class rmg.Pass
---@field replay boolean
---@field exact boolean
---@field hold string[]
---@field hold_dependencies_of string[]
---@field previous_locks string[]
---@field edit_labels table<string, string>

---@class rmg.Job
---@field template string
---@field seed integer
---@field settings rmg.Settings[]
---@field locks string[]
---@field base? table the base map's `generation`
---@field previous_parameters? table<string, any> replaces `base.parameters` in the notes on changed parameters
---@field pass rmg.Pass
---@field attempts? integer overrides the template's limit
---@field last_stage? string the stage after which to stop
---@field exports string[]
---@field export_options table<string, any>
---@field output_name string

---Loads and validates the template that is being run.
---@return rmg.Template
local function load_template()
  local template = Template.load()
  references.check_references(template)
  return template
end

---Returns the description that `--describe` prints.
---@param job { template: string }
---@return table
function main.describe(job)
  return (require("rmg.describe")(load_template(), job.template))
end

---Returns, for each of `job.values`, whether the template has a parameter `key` that accepts `value`.
---@param job { values: { key: string, value: any }[] }
---@return boolean[]
function main.validate_values(job)
  local template = load_template()
  local is_valid = {}
  for index, entry in ipairs(job.values) do
    is_valid[index] = pcall(parameters.assign_values, template.parameters, { [entry.key] = entry.value }, {})
  end
  return is_valid
end

---@param setting any a value, or a function of the parameters
---@param p table
---@param ... any further arguments of the function
---@return any
local function evaluate_setting(setting, p, ...)
  if type(setting) == "function" then
    return setting(p, ...)
  end
  return setting
end

---@param template rmg.Template
---@param p table
---@return rmg.Grid
local function get_grid(template, p)
  return evaluate_setting(template.spec.grid, p) or "square"
end

---Creates the empty map in the core, and returns the fields that its levels have in common.
---@param template rmg.Template
---@param settings rmg.Settings
---@param p table
---@return rmg.MapFields
local function create_map(template, settings, p)
  local scale = evaluate_setting(template.spec.scale, p) or 1
  local level_count = evaluate_setting(template.spec.levels, p) or 1
  local width = settings.width * scale
  local height = settings.height * scale
  local catalogue, tiles, objects = catalogues.build_catalogue(template)
  local symmetry = evaluate_setting(template.spec.symmetry, p, settings.width, settings.height) or nil
  local grid = get_grid(template, p)
  local copy_count = core.create_map {
    width = width,
    height = height,
    grid = grid,
    levels = level_count,
    symmetry = symmetry,
    stages = tables.list_field_values(template.stages, "id"),
    tiles = tiles,
    objects = objects,
    creatures = catalogue.creatures,
    guard_radius = catalogue.guards.radius,
    reach = evaluate_setting(template.spec.reach, p),
  }
  return {
    width = width,
    height = height,
    grid = grid,
    levels = level_count,
    copies = copy_count,
    symmetric = type(symmetry) == "string" and copy_count > 1,
    turned = type(symmetry) == "string" and symmetry:sub(1, 6) == "rotate",
    catalogue = catalogue,
  }
end

---Takes the results of an `rmg.Refusal`, and raises an error if it returned a message.
---@param message any
---@param hint? string
local function raise_refusal(message, hint)
  if message then
    error({ kind = "request_refused", message = tostring(message), hint = hint })
  end
end

---Loads the requested exporters, resolves their options and runs their refusals.
---@param template rmg.Template
---@param job rmg.Job
---@param settings rmg.Settings
---@param p table
---@param notes string[]
---@return { exporter: rmg.Exporter, options: table<string, any> }[]
local function prepare_exports(template, job, settings, p, notes)
  if not job.exports[1] and not next(job.export_options) then
    return {}
  end
  local exporters = require "rmg.exporters"
  local selected = exporters.select_exporters(template, job.exports)
  local options_by_id = exporters.resolve_options(template, selected, job.export_options, notes)
  local exports = {}
  for index, exporter in ipairs(selected) do
    local options = options_by_id[exporter.id]
    local grid = get_grid(template, p)
    if exporter.grid and exporter.grid ~= grid then
      local message = 'the export `%s` requires `grid = "%s"`, not `grid = "%s"`'
      raise_refusal(message:format(exporter.id, exporter.grid, grid))
    end
    if exporter.refuse then
      local options_view = core.create_read_only(options, "export")
      raise_refusal(exporter.refuse(p, settings.width, settings.height, job.template, options_view))
    end
    exports[index] = { exporter = exporter, options = options }
  end
  return exports
end

---@param template rmg.Template
---@param job rmg.Job
---@param settings rmg.Settings
---@param resolved_locks rmg.ResolvedLocks
---@param notes string[]
---@return table
local function create_report(template, job, settings, resolved_locks, notes)
  local generation =
    { version = 1, template = job.template, seed = job.seed, locks = resolved_locks.locked_ids, stage_seeds = {} }
  local stages = {}
  for index, stage in ipairs(template.stages) do
    stages[index] = { id = stage.id, status = "skipped", forced_by = resolved_locks.forced_by[stage.id] }
  end
  return {
    version = 1,
    name = template.spec.name or job.template,
    request = tables.merge_into(generation, settings),
    stages = stages,
    attempts = {},
    notes = notes,
  }
end

---Copies the seed that each stage used into `report.request`.
---@param template rmg.Template
---@param report table
local function record_stage_seeds(template, report)
  for index, stage in ipairs(template.stages) do
    local seed = report.stages[index].seed
    report.request.stage_seeds[stage.id] = seed
    if locks.is_layout(stage) and not report.request.layout_seed then
      report.request.layout_seed = seed
    end
  end
end

---Generates the map and its exports.
---@param job rmg.Job
---@return table? report nil if `job.pass` is a replay whose result does not fit the edits
function main.generate(job)
  local template = load_template()
  local notes = {}
  local settings = request.resolve_settings(template, job, notes)
  local p = parameters.create_view(template.parameters, settings.parameters)
  for _, refusal in ipairs(template.refusals) do
    raise_refusal(refusal(p, settings.width, settings.height, job.template))
  end
  local exports = core.call_unrecorded(function()
    return prepare_exports(template, job, settings, p, notes)
  end)

  local stages = template.stages
  local stage_count = job.last_stage and tables.get_item(stages, "id", job.last_stage, "stage") or #stages
  local tileset = template.tileset_declaration
  if tileset then
    validation.call_with_trace(tileset.trace, core.load_tiled_tileset, tileset.source, tileset.pack_index, job.seed)
  end

  local resolved_locks = locks.resolve_locks(stages, stage_count, job, notes)
  local report = create_report(template, job, settings, resolved_locks, notes)
  report.request.attempts = job.attempts
  if stage_count < #stages then
    report.request["until"] = stages[stage_count].id
    table.insert(notes, ("the map is partial: the stages after `%s` did not run"):format(stages[stage_count].id))
  end
  local map_fields = create_map(template, settings, p)
  ---@type rmg.Run
  local run = {
    template = template,
    job = job,
    map = create_map_handles(map_fields),
    map_fields = map_fields,
    values = settings.parameters,
    is_locked = tables.create_set(resolved_locks.locked_ids),
    locked_notes = {},
    stage_count = stage_count,
    checkpoints = {},
    report = report,
  }
  if template.fairness_declaration then
    run.fairness_rules =
      require("rmg.fairness_rules").resolve_rules(template, p, map_fields.catalogue)
  end
  if job.base then
    locks.note_parameter_changes(template, job, settings.parameters, resolved_locks, notes)
    tables.append_all(notes, core.keep_objects(resolved_locks.locked_ids, resolved_locks.held_ids))
  end

  variables.start_tracking(run)
  if not job.pass.replay then
    report.error = attempts.run_attempts(run)
  elseif not attempts.replay_stages(run) then
    return nil
  end
  record_stage_seeds(template, report)
  if not report.error then
    core.call_unrecorded(function()
      for _, export in ipairs(exports) do
        require("rmg.exports").run_exporter(export.exporter, export.options, run, p)
      end
    end)
  end
  variables.check_missing_values()
  return report
end

return main
