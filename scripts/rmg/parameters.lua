-- Declares, parses and exposes parameters. One declaration serves `--set`, presets and `--describe`.
local core = require "rmg.core"
local number_text = require "rmg.number_text"
local tables = require "rmg.tables"
local validation = require "rmg.validation"

local parameters = {}

---The group of the parameters that declare no `stage`.
parameters.DEFAULT_GROUP = "general"

---@class rmg.Parameter: rmg.ParameterSpec
---@field key string
---@field trace table the script lines of its declaration
---@field type "int"|"float"|"bool"|"choice"|"text"
---@field choices? { id: string, label: string }[]

---The options that a parameter and an option of an exporter have in common.
parameters.VALUE_OPTIONS = {
  default = "number|string|boolean",
  type = "string",
  min = "number",
  max = "number",
  step = "number",
  choices = "table",
  label = "string",
  help = "string",
}
local OPTIONS =
  tables.merge_into({ between = "boolean", stage = "string", read_by = "table" }, parameters.VALUE_OPTIONS)
local TYPES = { "int", "float", "bool", "choice", "text" }
local IS_TYPE = tables.create_set(TYPES)
local BOOLEAN_BY_TEXT = {
  ["true"] = true,
  ["yes"] = true,
  ["on"] = true,
  ["1"] = true,
  ["false"] = false,
  ["no"] = false,
  ["off"] = false,
  ["0"] = false,
}

-- The step between values of a `between` parameter that declares no `step`.
local DEFAULT_CHOICE_STEP = 0.25
local MAX_MAGNITUDE = 1e300
-- Ends the recursion into a table that contains itself.
local MAX_KEY_LENGTH = 200
local DOT_BYTE = ("."):byte()

---Returns the default label for `id`, such as "River width" for `water.river_width`.
---@param id string
---@return string
function parameters.format_label(id)
  return (id:gsub("^.*%.", ""):gsub("_", " "):gsub("^%l", string.upper))
end

---@param spec rmg.ParameterSpec
---@return string
local function infer_type(spec)
  if spec.choices then
    return "choice"
  elseif type(spec.default) ~= "number" then
    return type(spec.default) == "boolean" and "bool" or "text"
  end
  for _, number in ipairs { spec.default, spec.min or 0, spec.max or 0, spec.step or 0 } do
    if math.type(number) == "float" then
      return "float"
    end
  end
  return "int"
end

---Validates `spec`, and returns the parameter with its type, label and parsed default.
---@param key string
---@param spec rmg.ParameterSpec
---@return rmg.Parameter
function parameters.declare(key, spec)
  local parameter = tables.merge_into({ key = key, trace = core.get_trace() }, validation.check_options(spec, OPTIONS))
  if parameter.default == nil then
    validation.raise_error(("parameter `%s` needs a `default`"):format(key))
  end
  parameter.type = spec.type or infer_type(spec)
  parameter.label = spec.label or parameters.format_label(key)
  if not IS_TYPE[parameter.type] then
    core.raise_unknown_name("type of parameter", parameter.type, TYPES)
  elseif parameter.type == "choice" then
    parameter.choices = {}
    for index, choice in ipairs(spec.choices or {}) do
      local is_table = type(choice) == "table"
      local id = validation.check_type(is_table and choice.id or choice, "string", "a choice") --[[@as string]]
      parameter.choices[index] = { id = id, label = is_table and choice.label or parameters.format_label(id) }
    end
    if spec.between then
      parameter.min = 1
      parameter.max = #parameter.choices
      parameter.step = spec.step or DEFAULT_CHOICE_STEP
    end
  end
  parameter.default = parameters.parse_value(parameter, parameter.default)
  return parameter
end

---Returns the default of each of `declarations`, by key.
---@param declarations rmg.Parameter[]
---@return table<string, any>
function parameters.collect_defaults(declarations)
  local values = {}
  for _, parameter in ipairs(declarations) do
    values[parameter.key] = parameter.default
  end
  return values
end

---Describes the numbers that `parameter` accepts, for an error message.
---@param parameter rmg.Parameter
---@return string
local function describe_range(parameter)
  local number_type = parameter.type == "int" and "an integer" or "a number"
  if parameter.min and parameter.max then
    return ("%s from %s to %s"):format(number_type, parameter.min, parameter.max)
  elseif parameter.min then
    return number_type .. " from " .. parameter.min
  elseif parameter.max then
    return number_type .. " up to " .. parameter.max
  end
  return number_type
end

---@param parameter rmg.Parameter
---@param number number
---@return boolean
local function is_in_range(parameter, number)
  return math.abs(number + 0.0) <= MAX_MAGNITUDE
    and number >= (parameter.min or number)
    and number <= (parameter.max or number)
end

---Raises an error for text such as `1,000`, whose separator may mark decimals or thousands.
---@param parameter rmg.Parameter
---@param text string
local function check_unambiguous(parameter, text)
  local as_decimal, as_thousands = number_text.parse_both_locales(text)
  if not (as_decimal and as_thousands) then
    return
  end
  if parameter.type ~= "int" and not text:find(",") then
    -- The point is the decimal separator, unless a redundant trailing zero and the declared range suggest thousands.
    local bound = as_thousands > 0 and parameter.max or as_thousands < 0 and parameter.min
    if not (as_thousands % 10 == 0 and bound and is_in_range(parameter, as_thousands)) then
      return
    end
  end
  local hint = ("write %d or %g"):format(as_thousands, as_decimal)
  if parameter.type == "int" and as_decimal % 1 ~= 0 then
    hint = ("it must be %s; without the separator it is %d"):format(describe_range(parameter), as_thousands)
  end
  local message = "`%s` cannot be %s, which is ambiguous: the separator may mark thousands or decimals"
  validation.raise_error(message:format(parameter.key, text), hint)
end

---@param parameter rmg.Parameter
---@param input any
---@return number
local function parse_number(parameter, input)
  local text = type(input) == "string" and number_text.normalize_spaces(input) or nil
  local parsed = type(input) == "number" and input or nil
  if text then
    check_unambiguous(parameter, text)
    parsed = number_text.parse_number(text)
  end
  local number = parsed and (parameter.type ~= "int" and parsed + 0.0 or math.tointeger(parsed))
  if not (number and is_in_range(parameter, number)) then
    local hint = text and not parsed and number_text.suggest_fix(text, parameter.type == "int") or nil
    local input_text = parsed and text or validation.format_value(input)
    local message = ("`%s` must be %s, not %s"):format(parameter.key, describe_range(parameter), input_text)
    validation.raise_error(message, hint)
  end
  return number --[[@as number]]
end

---Parses a setting that is not a parameter, such as a preset's `size`, by the rules for integer parameters.
---@param key string
---@param text string
---@return integer
function parameters.parse_integer(key, text)
  return parse_number({ key = key, type = "int", default = 0, trace = {} }, text) --[[@as integer]]
end

---@param parameter rmg.Parameter
---@param input any
---@return string|number
local function parse_choice(parameter, input)
  local choices = parameter.choices or {}
  local _, choice = tables.find_item(choices, "id", tostring(input))
  choice = choice or select(2, tables.find_item(choices, "id", (tostring(input):gsub("[ -]", "_"))))
  if choice then
    return choice.id
  elseif parameter.between and (tonumber(input) or tostring(input):find("^%d[%d.,]*$")) then
    local position = parse_number(parameter, input)
    return choices[position] and choices[position].id or position
  end
  local ids = tables.list_field_values(choices, "id")
  local _, diagnostic = xpcall(core.raise_unknown_name, core.create_diagnostic, "value", input, ids)
  local accepted = table.concat(ids, ", ") .. (parameter.between and ", or " .. describe_range(parameter) or "")
  local message = "`%s` cannot be %s; it is one of %s"
  diagnostic.message = message:format(parameter.key, validation.format_value(input), accepted)
  -- The message lists the choices, so only a hint that suggests one of them is kept.
  if not tostring(diagnostic.hint):find("^did") then
    diagnostic.hint = nil
  end
  error(diagnostic)
end

---Validates `input`, which is a value or its text, and returns the value as the map file stores it.
---@param parameter rmg.Parameter
---@param input any
---@return number|string|boolean
function parameters.parse_value(parameter, input)
  if parameter.type == "choice" then
    return parse_choice(parameter, input)
  elseif parameter.type == "text" then
    return validation.check_type(input, "string", "`" .. parameter.key .. "`")
  elseif parameter.type ~= "bool" then
    return parse_number(parameter, input)
  end
  local boolean = BOOLEAN_BY_TEXT[tostring(input):lower()]
  if boolean == nil then
    validation.raise_error(("`%s` must be true or false, not %s"):format(parameter.key, validation.format_value(input)))
  end
  return boolean == true
end

---Parses named values, flat (`["water.rivers"] = 2`) or nested, into `values`.
---@param declarations rmg.Parameter[]
---@param input table
---@param values table<string, any>
---@param prefix? string
function parameters.assign_values(declarations, input, values, prefix)
  for name, value in pairs(input) do
    local key = (prefix or "") .. tostring(name)
    if type(value) == "table" and #key < MAX_KEY_LENGTH and not tables.find_item(declarations, "key", key) then
      parameters.assign_values(declarations, value, values, key .. ".")
    else
      local _, parameter = tables.get_item(declarations, "key", key, "parameter")
      values[parameter.key] = parameters.parse_value(parameter, value)
    end
  end
end

local function reject_write()
  validation.raise_error("parameters cannot be changed by a stage", "keep the value in a local or in `map.data`")
end

---Returns the read-only `p` that a stage receives: `p.land`, `p.water.rivers` or `p["water.rivers"]`.
---@param declarations rmg.Parameter[]
---@param values table<string, any>
---@param is_hidden? fun(parameter: rmg.Parameter): boolean
---@return table
function parameters.create_view(declarations, values, is_hidden)
  local function create_group(prefix)
    local function get_entry(cache, name)
      local key = prefix .. tostring(name)
      for _, parameter in ipairs(declarations) do
        if parameter.key == key and is_hidden and is_hidden(parameter) then
          local hint = "add this stage to the parameter's `read_by`, or give it an earlier `stage`"
          validation.raise_error(("`%s` belongs to the later stage `%s`"):format(key, parameter.stage), hint)
        elseif parameter.key == key then
          local value = values[key]
          local choice_index = parameter.between and tables.find_item(parameter.choices, "id", value)
          return rawset(cache, name, choice_index or value)[name]
        elseif parameter.key:byte(#key + 1) == DOT_BYTE and parameter.key:sub(1, #key) == key then
          return rawset(cache, name, create_group(key .. "."))[name]
        end
      end
      return core.raise_unknown_name("parameter", key, tables.list_keys(values))
    end
    local cache = setmetatable({}, { __index = get_entry })
    local function get_entries()
      local entries = {}
      for _, parameter in ipairs(declarations) do
        if parameter.key:sub(1, #prefix) == prefix and not (is_hidden and is_hidden(parameter)) then
          local name = parameter.key:match("^[^.]*", #prefix + 1)
          entries[name] = cache[name]
        end
      end
      return entries
    end
    return core.create_proxy("parameters", cache, reject_write, get_entries)
  end
  return create_group("")
end

return parameters
