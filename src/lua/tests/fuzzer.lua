-- Calls the function that the parameter `target` names with invalid arguments. Without a target, lists all targets.
local generator = require "arguments"
local rmg = require "rmg"
local targets = require "targets"

local core = require("test_support").require_private("rmg.core")

local MAX_VALID_ARGUMENT_ATTEMPTS = 60
-- The built-in checks run after one in this many calls of a map method.
local CHECK_INTERVAL = 8
local RANDOM_CALL_COUNT = 200
-- The effects of this many final calls are kept, so that the resulting map is checked and encoded.
local COMMITTED_CALL_COUNT = 20
-- An argument of one of these types must be on the map's grid.
local GRID_TYPES = { ["rmg.Mask"] = true, ["rmg.Field"] = true, ["rmg.Values"] = true, ["rmg.Cells"] = true }

local t = rmg.template {
  size = 50,
  attempts = 1,
  symmetry = function(p)
    return p.rotated and "rotate2" or nil
  end,
}
t:catalogue("scripts/catalogues/dungeon.toml")
t:catalogue { tiles = { marsh = { color = "#56785a", data = { depth = 1 } } } }
t:param("target", { default = "" })
t:param("rotated", { default = false })

t:stage("layout", function(map, p)
  -- A map can be partitioned only once.
  if p.target:find("partition") then
    return map:paint(map.all, "grass")
  end
  local graph = map:graph()
  graph:link(graph:zone("home", { start = true }), graph:zone("wild"))
  map:partition(graph:embed())
end)

---Returns whether a parameter of `type_name` must reject the invalid value `value_name`.
---@param type_name string
---@param value_name string
---@return any
local function must_reject(type_name, value_name)
  if value_name == "function_value" then
    local is_callable = type_name:find("fun") or type_name:find("Function") or type_name:find("Refusal")
    return not (is_callable or type_name == "any" or type_name == "T")
  elseif value_name == "nan" then
    return type_name == "number" or type_name == "integer" or type_name:find("^rmg%.[%a]*$")
  elseif value_name == "infinity" or value_name == "minus_infinity" then
    return type_name == "integer"
  end
  return value_name:find("^foreign_") and GRID_TYPES[type_name]
end

---@param map rmg.Map
---@param target fuzzer.Target
local function fuzz_target(map, target)
  local invalid_values = generator.initialize(map)
  local parameters, is_annotated = generator.get_parameters(target)
  local call_count = 0
  local success_count = 0

  local function call_target(description, arguments, should_commit)
    print("CALL " .. description)
    local checkpoint = core.create_checkpoint()
    local is_ok = pcall(target.call, table.unpack(arguments, 1, #parameters))
    -- An inspection that the call started would mute `print`.
    core.end_inspection()
    if is_ok and target.class == "rmg.Map" and call_count % CHECK_INTERVAL == 0 then
      core.run_checks()
    end
    pcall(should_commit and core.commit_checkpoint or core.roll_back_checkpoint, checkpoint)
    call_count = call_count + 1
    success_count = success_count + (is_ok and 1 or 0)
    return is_ok
  end

  -- With otherwise valid arguments, the call cannot fail before it reads the one invalid value.
  local function find_valid_arguments()
    local arguments
    for _ = 1, MAX_VALID_ARGUMENT_ATTEMPTS do
      arguments = generator.generate_arguments(parameters, 0, 0)
      if call_target("valid arguments", arguments) then
        break
      end
    end
    return arguments
  end

  for index, parameter in ipairs(parameters) do
    local valid_arguments = find_valid_arguments()
    local is_self = parameter.name == "self"
    local has_fields = not is_self and parameter.type_name ~= "rmg.Map"
    for _, invalid in ipairs(invalid_values) do
      local description = ("argument %d = %s"):format(index, invalid.name)
      local arguments = table.move(valid_arguments, 1, #parameters, 1, {})
      arguments[index] = invalid.create()
      local is_accepted = call_target(description, arguments)
      if is_accepted and is_annotated and not is_self and must_reject(parameter.type_name, invalid.name) then
        print("ACCEPTED " .. description)
      end
      for _, field in ipairs(has_fields and generator.list_fields(parameter.type_name) or {}) do
        arguments[index] = {}
        for key, value in pairs(type(valid_arguments[index]) == "table" and valid_arguments[index] or {}) do
          arguments[index][key] = value
        end
        arguments[index][generator.get_field_key(field)] = invalid.create()
        call_target(("argument %d, field %s = %s"):format(index, field.name, invalid.name), arguments)
      end
    end
  end

  for iteration = 1, RANDOM_CALL_COUNT do
    local invalid_period = 2 + iteration % 8
    local should_commit = iteration > RANDOM_CALL_COUNT - COMMITTED_CALL_COUNT
    call_target("random call " .. iteration, generator.generate_arguments(parameters, invalid_period, 0), should_commit)
  end
  print(("DONE %d %d"):format(call_count, success_count))
end

t:stage("fuzz", function(map, p)
  map:place("town", { zone = map.zones[1], start = true })
  map:place({ "gold", "chest" }, { guarded = true })
  map:set_layer("a", 1)
  for _, target in ipairs(targets) do
    local full_name = target.class .. " " .. target.name
    if p.target == "" then
      print(full_name)
    elseif p.target == full_name then
      fuzz_target(map, target)
    end
  end
end)

return t
