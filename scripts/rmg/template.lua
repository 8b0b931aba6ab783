-- Collects the declarations of a template. Nothing here generates a map.
local catalogues = require "rmg.catalogue"
local core = require "rmg.core"
local parameters = require "rmg.parameters"
local tables = require "rmg.tables"
local validation = require "rmg.validation"

local API_VERSION = 1

local IDENTIFIER_PATTERN = "^[%w_\128-\255][%w_.\128-\255-]*$"
local CATALOGUE_SECTIONS = { tiles = "table", objects = "table", creatures = "table", guards = "table" }
local STAGE_OPTIONS = { label = "string", forced_by = "table", layout = "boolean" }
local METRIC_OPTIONS = { per_player = "boolean" }
local CHECK_OPTIONS = { metric = "string", min = "number", max = "number", level = "string|function", stage = "string" }

---@class rmg.Stage: rmg.StageSpec
---@field id string
---@field run rmg.StageFunction
---@field trace table the script lines of its declaration

---@class rmg.Template
---@field spec rmg.TemplateSpec
---@field stages rmg.Stage[]
---@field parameters rmg.Parameter[]
---@field parameter_groups table<string, boolean> the set of group ids
---@field presets table[]
---@field metrics table[]
---@field checks table[]
---@field fairness_declaration { spec: rmg.FairnessSpec, trace: table }|false
---@field tileset_declaration { source: string|rmg.TiledMapping, pack_index: integer, trace: table }|false
---@field exports rmg.Exporter[]
---@field refusals function[]
---@field catalogues rmg.CatalogueLayer[]
local Template = {}

-- Functions of this module that only the library calls.
local IS_PRIVATE = { new = true, load = true }

---@type table<rmg.Template, boolean>
local is_template = {}

-- The chunk names of the templates that are being loaded. Closing the table removes the innermost one.
---@type string[]
local loading_stack = setmetatable({}, {
  __close = function(stack)
    stack[#stack] = nil
  end,
})

---Raises an error if the first argument of a method is not a template.
---@param template any
---@param method_name string
local function check_receiver(template, method_name)
  if not is_template[template] then
    validation.raise_error("expected the template", ("call its methods with a colon: `t:%s(...)`"):format(method_name))
  end
end

---@param template rmg.Template
---@param catalogue string|rmg.CatalogueSpec
---@param pack_index integer the pack in which a path resolves
local function add_catalogue(template, catalogue, pack_index)
  check_receiver(template, "catalogue")
  local origin = type(catalogue) == "string" and catalogue or "the template"
  local entries = type(catalogue) == "string" and core.read_catalogue(catalogue, pack_index) or catalogue
  if type(catalogue) == "string" and type(entries) == "table" then
    for section in pairs(entries) do
      if not CATALOGUE_SECTIONS[section] then
        local trace = core.trace_catalogue_key(catalogue, pack_index, tostring(section))
        local valid_names = tables.list_keys(CATALOGUE_SECTIONS)
        validation.call_with_trace(trace, core.raise_unknown_name, "section", section, valid_names)
      end
    end
  end
  entries = validation.check_options(entries, CATALOGUE_SECTIONS)
  catalogues.check_guard_settings(entries.guards or {}, origin)
  table.insert(template.catalogues, { origin = origin, entries = entries })
end

local METATABLE = {
  __metatable = "rmg.Template",
  __index = function(_, name)
    if name == "catalogue" then
      -- Packs share a template, so the method is bound to the pack of the chunk that looks it up.
      local pack_index = core.get_calling_pack()
      return function(template, catalogue)
        add_catalogue(template, catalogue, pack_index)
      end
    elseif Template[name] and not IS_PRIVATE[name] then
      return Template[name]
    end
    local methods = {}
    for method in pairs(Template) do
      if not IS_PRIVATE[method] then
        methods[#methods + 1] = method
      end
    end
    return core.raise_unknown_name("template method", name, methods)
  end,
}

local TEMPLATE_OPTIONS = {
  api = "number",
  name = "string",
  description = "string",
  size = "number|table|function",
  min_size = "number|table",
  max_size = "number|table",
  grid = "string|function",
  scale = "number|function",
  levels = "number|function",
  symmetry = "string|table|function",
  reach = "table|boolean|function",
  attempts = "number",
  defaults = "table",
  default_catalogue = "boolean",
}

---@param spec rmg.TemplateSpec
---@return rmg.Template
function Template.new(spec)
  local template = {
    spec = {},
    stages = {},
    parameters = {},
    parameter_groups = { [parameters.DEFAULT_GROUP] = true },
    presets = {},
    metrics = {},
    checks = {},
    fairness_declaration = false,
    tileset_declaration = false,
    exports = {},
    refusals = {},
    catalogues = {},
  }
  is_template[template] = true
  setmetatable(template, METATABLE):change(spec)
  return template
end

---Loads the template `name` on behalf of a pack, or without arguments the template that is being run.
---@param name? string
---@param pack_index? integer
---@return rmg.Template
function Template.load(name, pack_index)
  -- A template that extends its own name means the next one of that name.
  local chunk, chunk_name = core.load_template(pack_index, name, loading_stack[#loading_stack])
  loading_stack[#loading_stack + 1] = chunk_name
  local _ <close> = loading_stack
  local template = chunk()
  if not is_template[template] then
    validation.raise_error("the file does not return a template", "end it with `return t`")
  end
  return template
end

---Applies `changes` to the name, the size, the symmetry or the parameter defaults of the template.
---@param changes rmg.TemplateSpec
function Template:change(changes)
  tables.merge_into(self.spec, validation.check_options(changes, TEMPLATE_OPTIONS))
  if (self.spec.api or API_VERSION) ~= API_VERSION then
    local message = ("the template is written for API %s, and this rmg has API %d"):format(self.spec.api, API_VERSION)
    validation.raise_error(message, "upgrade rmg")
  end
  self:defaults(changes and changes.defaults or {})
end

---Raises an error if `id` is not a valid name for a declaration.
---@param id any
---@param category string such as `"stage"`
local function check_identifier(id, category)
  if not validation.check_type(id, "string", "the name of a " .. category):find(IDENTIFIER_PATTERN) then
    validation.raise_error(("%q is not a valid %s name"):format(id, category), "use letters, digits, `_`, `-` and `.`")
  end
end

---Returns the list of declarations to which `id` is added. Raises an error if `id` is invalid or already declared.
---@param template rmg.Template
---@param category "parameter"|"preset"|"stage"|"metric"|"check"|"export"
---@param id string
---@return table[]
local function get_target_list(template, category, id)
  check_receiver(template, "stage")
  check_identifier(id, category)
  local list = template[category .. "s"]
  if tables.find_item(list, category == "parameter" and "key" or "id", id) then
    local hint = category == "stage" and "change it with `t:replace`" or nil
    validation.raise_error(("%s `%s` is already declared"):format(category, id), hint)
  end
  return list
end

---Returns the options and the function of a declaration, whose options may be omitted.
---@param options any
---@param body any
---@return any options
---@return any body
local function split_arguments(options, body)
  if type(options) == "function" and body == nil then
    return nil, options
  end
  return options, body
end

---@param id string
---@param options? rmg.StageSpec|rmg.StageFunction
---@param run? rmg.StageFunction
---@return rmg.Stage
local function create_stage(id, options, run)
  local spec, body = split_arguments(options, run)
  local stage = tables.merge_into({}, validation.check_options(spec, STAGE_OPTIONS))
  stage.id = id
  stage.run = validation.check_type(body, "function", "a stage's body")
  stage.trace = core.get_trace()
  return stage
end

---Declares the parameter `key`. Stages read it from their second argument.
---@param key string
---@param spec rmg.ParameterSpec
function Template:param(key, spec)
  table.insert(get_target_list(self, "parameter", key), parameters.declare(key, spec))
end

---Declares the group `id`, which a parameter can name as its `stage`. Every stage can read such a parameter, and the
---studio shows the group in a separate panel. The group `"general"` always exists.
---@param id string
function Template:parameter_group(id)
  check_receiver(self, "parameter_group")
  check_identifier(id, "parameter group")
  self.parameter_groups[id] = true
end

---Overrides the defaults of parameters with `values`, by key.
---@param values table<string, any>
function Template:defaults(values)
  local parsed_values = {}
  parameters.assign_values(self.parameters, validation.check_type(values, "table", "the defaults"), parsed_values)
  for _, parameter in ipairs(self.parameters) do
    if parsed_values[parameter.key] ~= nil then
      parameter.default = parsed_values[parameter.key]
    end
  end
end

---Declares the preset `id`, which sets `values`, for `--preset`. Files in `templates/presets/<template>/` declare
---presets too.
---@param id string
---@param values rmg.PresetSpec
function Template:preset(id, values)
  local preset = { id = id, values = validation.check_type(values, "table", "a preset"), trace = core.get_trace() }
  table.insert(get_target_list(self, "preset", id), preset)
end

---Appends the stage `id`, which calls `run`.
---@param id string
---@param options rmg.StageSpec
---@param run rmg.StageFunction
---@overload fun(self: rmg.Template, id: string, run: rmg.StageFunction)
function Template:stage(id, options, run)
  table.insert(get_target_list(self, "stage", id), create_stage(id, options, run))
end

---Inserts the stage `id`, which calls `run`, before the stage `other`.
---@param other string
---@param id string
---@param options rmg.StageSpec
---@param run rmg.StageFunction
---@overload fun(self: rmg.Template, other: string, id: string, run: rmg.StageFunction)
function Template:before(other, id, options, run)
  local stages = get_target_list(self, "stage", id)
  table.insert(stages, (tables.get_item(stages, "id", other, "stage")), create_stage(id, options, run))
end

---Inserts the stage `id`, which calls `run`, after the stage `other`.
---@param other string
---@param id string
---@param options rmg.StageSpec
---@param run rmg.StageFunction
---@overload fun(self: rmg.Template, other: string, id: string, run: rmg.StageFunction)
function Template:after(other, id, options, run)
  local stages = get_target_list(self, "stage", id)
  table.insert(stages, tables.get_item(stages, "id", other, "stage") + 1, create_stage(id, options, run))
end

---Replaces the function of the stage `id` with `run`.
---@param id string
---@param run rmg.StageFunction
---@return rmg.StageFunction the previous function, which the new one can call
function Template:replace(id, run)
  local _, stage = tables.get_item(self.stages, "id", id, "stage")
  local previous_run = stage.run
  stage.run = validation.check_type(run, "function", "a stage's body")
  stage.trace = core.get_trace()
  return previous_run
end

---Declares the metric `id` for the report. `measure` computes it on the finished map, and returns a number or a list
---of numbers. With `per_player`, the list has one value for each player, and the studio shows the players' colours.
---@param id string
---@param options { per_player?: boolean }
---@param measure fun(map: rmg.Map, p: table): number|number[]|nil
---@overload fun(self: rmg.Template, id: string, measure: fun(map: rmg.Map, p: table): number|number[]|nil)
function Template:metric(id, options, measure)
  local spec, body = split_arguments(options, measure)
  local metric = { id = id, run = validation.check_type(body, "function", "a metric"), trace = core.get_trace() }
  metric.per_player = validation.check_options(spec, METRIC_OPTIONS).per_player
  table.insert(get_target_list(self, "metric", id), metric)
end

---Declares the check `id` of the finished map: either limits for a metric in `options`, or a `predicate` that returns
---whether the map passes, a message and the locations of the violations.
---@param id string
---@param options rmg.CheckSpec
---@param predicate? rmg.CheckFunction
---@overload fun(self: rmg.Template, id: string, predicate: rmg.CheckFunction)
function Template:check(id, options, predicate)
  local spec, body = split_arguments(options, predicate)
  local check = tables.merge_into({}, validation.check_options(spec, CHECK_OPTIONS))
  if check.metric and not (check.min or check.max) then
    validation.raise_error(("check `%s` has no limit, so it could never fail"):format(id), "set `min`, `max` or both")
  end
  check.id = id
  check.run = not check.metric and validation.check_type(body, "function", "a check")
  check.trace = core.get_trace()
  table.insert(get_target_list(self, "check", id), check)
end

---Enables the built-in check `fair` with the rules `spec`, replacing any earlier ones. `false` removes the check.
---@param spec rmg.FairnessSpec|false
function Template:fairness(spec)
  check_receiver(self, "fairness")
  self.fairness_declaration = spec ~= false
    and { spec = require("rmg.fairness_rules").check_spec(spec), trace = core.get_trace() }
end

---Declares the format `id` for `--export`, implemented by `write`. A file `scripts/exports/<id>.lua` declares a format
---for every template.
---@param id string
---@param options rmg.ExportSpec
---@param write rmg.ExportFunction
---@overload fun(self: rmg.Template, id: string, write: rmg.ExportFunction)
function Template:export(id, options, write)
  local spec, body = split_arguments(options, write)
  table.insert(get_target_list(self, "export", id), require("rmg.exporters").create_exporter(id, spec, body))
end

---Registers the function `reason`, which rejects invalid settings before any stage runs.
---@param reason rmg.Refusal
function Template:refuse(reason)
  table.insert(self.refusals, validation.check_type(reason, "function", "a refusal"))
end

---Adds the tiles, objects, creatures and guard settings of `catalogue`, replacing entries of the same name.
---@param catalogue string|rmg.CatalogueSpec the path of a TOML file, or a table
function Template:catalogue(catalogue)
  add_catalogue(self, catalogue, core.get_calling_pack())
end

---Sets the art of the Tiled exports and of the picture, replacing any earlier one. `false` restores the placeholders.
---@param source string|rmg.TiledMapping|false the path of a `.tsx`, `.tsj` or `.toml` file in the pack, or a mapping
function Template:tiled_tileset(source)
  check_receiver(self, "tiled_tileset")
  if source ~= false and type(source) ~= "table" then
    validation.check_type(source, "string", "the tileset's path")
  end
  self.tileset_declaration = source ~= false
    and { source = source, pack_index = core.get_calling_pack(), trace = core.get_trace() }
end

return Template
