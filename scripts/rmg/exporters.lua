-- Finds exporters, validates their declarations and resolves their options.
local core = require "rmg.core"
local parameters = require "rmg.parameters"
local tables = require "rmg.tables"
local validation = require "rmg.validation"

local exporters = {}

local MODULE_DIRECTORY = "scripts/exports"

local SPEC_OPTIONS = { refuse = "function", options = "table", install = "table", grid = "string" }
local INSTALL_OPTIONS =
  { directory = "string", markers = "table", path = "string", paths = "table", priority = "number" }

-- As the format in `FORMAT.KEY`, it passes an option to every exporter, including those that do not declare it.
local ANY_FORMAT = "*"

---@class rmg.Exporter
---@field id string
---@field write rmg.ExportFunction
---@field refuse? rmg.ExportRefusal
---@field options rmg.Parameter[] sorted by key
---@field install? rmg.InstallSpec
---@field grid? rmg.Grid

---Returns a validated copy of `spec`. src/cli/install/ validates the paths.
---@param spec rmg.InstallSpec
---@return rmg.InstallSpec
local function parse_install_spec(spec)
  local install = tables.merge_into({}, validation.check_options(spec, INSTALL_OPTIONS))
  install.markers = spec.markers and validation.check_string_list(spec.markers, "markers")
  -- An empty table would be described as a list.
  install.paths = spec.paths and next(spec.paths) and tables.merge_into({}, spec.paths) or nil
  for suffix, path in pairs(install.paths or {}) do
    validation.check_type(suffix, "string", "a key of `paths`")
    validation.check_type(path, "string", ("`paths[%q]`"):format(suffix))
  end
  return install
end

---Validates an exporter's declaration.
---@param id string
---@param spec? rmg.ExportSpec
---@param write rmg.ExportFunction
---@return rmg.Exporter
function exporters.create_exporter(id, spec, write)
  spec = validation.check_options(spec, SPEC_OPTIONS)
  local exporter = { id = id, refuse = spec.refuse, grid = spec.grid, options = {} }
  exporter.write = validation.check_type(write, "function", "an exporter")
  exporter.install = spec.install and parse_install_spec(spec.install)
  for key, option in pairs(spec.options or {}) do
    if not validation.check_type(key, "string", "a key of `options`"):find("^[%w_-]+$") then
      validation.raise_error(("%q is not a valid option name"):format(key), "use letters, digits, `_` and `-`")
    end
    validation.check_type(option, "table", ("export option `%s`"):format(key))
    table.insert(exporter.options, parameters.declare(key, validation.check_options(option, parameters.VALUE_OPTIONS)))
  end
  return exporter
end

---Returns the ids of the exporters that `template` declares, then those of the modules in `MODULE_DIRECTORY`.
---@param template rmg.Template
---@return string[]
function exporters.list_ids(template)
  local entries = tables.append_all({}, template.exports)
  for _, file_name in ipairs(core.list_directory(MODULE_DIRECTORY)) do
    local id = file_name:match("^([^.]+)%.lua$")
    if id and not tables.find_item(entries, "id", id) then
      table.insert(entries, { id = id })
    end
  end
  return tables.list_field_values(entries, "id")
end

---Returns the exporter `id`, loading its module unless `template` declares it.
---@param template rmg.Template
---@param id string an item of `list_ids`
---@return rmg.Exporter
function exporters.load_exporter(template, id)
  local _, declared = tables.find_item(template.exports, "id", id)
  if declared then
    return declared
  end
  local description = ("the value of %s/%s.lua"):format(MODULE_DIRECTORY, id)
  local spec = tables.merge_into({}, validation.check_type(require("exports." .. id), "table", description))
  local write = spec.write
  spec.write = nil
  return exporters.create_exporter(id, spec, write)
end

---Returns the id that `name` denotes, ignoring letter case. Raises an error if there is none.
---@param template rmg.Template
---@param name string
---@return string
local function resolve_id(template, name)
  local entries = {}
  for index, id in ipairs(exporters.list_ids(template)) do
    entries[index] = { id = id }
  end
  local _, entry = tables.get_item(entries, "id", name, "export")
  return entry.id
end

---Returns the exporters for `names`, without duplicates.
---@param template rmg.Template
---@param names string[]
---@return rmg.Exporter[]
function exporters.select_exporters(template, names)
  local selected = {}
  for _, name in ipairs(names) do
    local id = resolve_id(template, name)
    if not tables.find_item(selected, "id", id) then
      table.insert(selected, exporters.load_exporter(template, id))
    end
  end
  return selected
end

---Parses `input` into `values` for each of `candidates` that declares the option `key`. Returns their ids.
---@param candidates rmg.Exporter[]
---@param key string
---@param input any
---@param values table<string, table<string, any>> by exporter id and key
---@return string[]
local function assign_option(candidates, key, input, values)
  local ids = {}
  for _, exporter in ipairs(candidates) do
    local _, option = tables.find_item(exporter.options, "key", key)
    if option then
      values[exporter.id] = values[exporter.id] or {}
      values[exporter.id][option.key] = parameters.parse_value(option, input)
      table.insert(ids, exporter.id)
    end
  end
  return ids
end

---Handles an option that no selected exporter declares. It is a note if another exporter does, because the studio
---passes the same options with every format. Otherwise it is an error.
---@param template rmg.Template
---@param entry { format?: string, key: string, input: any }
---@param notes string[]
local function report_unused_option(template, entry, notes)
  local candidates = {}
  local declared_keys = {}
  for index, id in ipairs(entry.format and { entry.format } or exporters.list_ids(template)) do
    candidates[index] = exporters.load_exporter(template, id)
    tables.append_all(declared_keys, tables.list_field_values(candidates[index].options, "key"))
  end
  local ids = assign_option(candidates, entry.key, entry.input, {})
  if not ids[1] then
    core.raise_unknown_name("export option", entry.key, declared_keys)
  end
  local note = "the export option `%s` has no effect without `--export %s`"
  table.insert(notes, note:format(entry.key, ids[1]))
end

---Splits the keys of `inputs` into format and key. More specific entries come later, so they take precedence.
---@param template rmg.Template
---@param inputs table<string, any>
---@return { format?: string, key: string, input: any }[]
local function parse_option_keys(template, inputs)
  local wildcard_entries = {}
  local unqualified_entries = {}
  local qualified_entries = {}
  for name, input in pairs(inputs) do
    local format, key = name:match("^(.+)%.([^.]*)$")
    if not format then
      table.insert(unqualified_entries, { key = name, input = input })
    elseif format == ANY_FORMAT then
      table.insert(wildcard_entries, { format = format, key = key, input = input })
    else
      table.insert(qualified_entries, { format = resolve_id(template, format), key = key, input = input })
    end
  end
  return tables.append_all(tables.append_all(wildcard_entries, unqualified_entries), qualified_entries)
end

---Returns the value of every option of `selected`, by exporter id and key.
---@param template rmg.Template
---@param selected rmg.Exporter[]
---@param inputs table<string, any> by `KEY`, `FORMAT.KEY` or `*.KEY`
---@param notes string[]
---@return table<string, table<string, any>>
function exporters.resolve_options(template, selected, inputs, notes)
  local values = {}
  for _, exporter in ipairs(selected) do
    values[exporter.id] = parameters.collect_defaults(exporter.options)
  end
  for _, entry in ipairs(parse_option_keys(template, inputs)) do
    local candidates = selected
    if entry.format == ANY_FORMAT then
      for _, exporter in ipairs(selected) do
        values[exporter.id][entry.key] = entry.input
      end
    elseif entry.format then
      local _, exporter = tables.find_item(selected, "id", entry.format)
      candidates = { exporter }
    end
    local ids = assign_option(candidates, entry.key, entry.input, values)
    if not ids[1] and entry.format ~= ANY_FORMAT then
      report_unused_option(template, entry, notes)
    end
  end
  return values
end

return exporters
