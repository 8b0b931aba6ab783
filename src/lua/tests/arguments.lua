-- Generates valid arguments for any annotated type, and a list of invalid values.
local rmg = require "rmg"

local core = require("test_support").require_private("rmg.core")

---@class fuzzer.Declaration
---@field name? string
---@field type_name string
---@field is_optional? boolean

local MAX_VALUE_DEPTH = 5
local MAX_CONSTRUCTOR_DEPTH = 3
local MAX_CONSTRUCTOR_ATTEMPTS = 100
-- One in this many optional fields is set.
local OPTIONAL_FIELD_PERIOD = 5
local STRINGS = {
  "grass", "water", "road", "gold", "town", "gold_mine", "rat", "layout", "fuzz", "a", "B3/S23", "hommv", "rmg",
  "scripts/catalogues/default.toml", "scripts", "running", "txt", "crypt", "crypt", "vault", "room",
}
local LOOKUP_TILES = { { "grass", "sand" }, { "dirt", "grass" } }
-- Valid strings for the parameters that have a syntax of their own, by the parameter's name.
local STRINGS_BY_PARAMETER = { format = "<fff", shape = "#E/##", key = "depth" }

local types = rmg.read("scripts/api.json")
local generator = {}

-- `generator.initialize` sets these.
local factories, invalid_values, random_state

---Returns an integer from 1 to `max`. It does not use the stage's stream, which a target may push or pop.
---@param max integer
---@return integer
local function draw_integer(max)
  random_state = random_state * 6364136223846793005 + 1442695040888963407
  return (random_state >> 33) % max + 1
end

---@param list any[]
---@return any
local function draw_item(list)
  return list[draw_integer(math.max(#list, 1))]
end

---@param list any[]
---@return fun(): any
local function create_sampler(list)
  return function()
    return draw_item(list)
  end
end

---Splits a union type at each `|` outside brackets.
---@param type_name string
---@return string[]
local function split_union(type_name)
  local members = {}
  local bracket_depth = 0
  local start_index = 1
  for index, character in (type_name .. "|"):gmatch("()([%(%)<>{}|])") do
    if character ~= "|" then
      bracket_depth = bracket_depth + (character:find("[%(<{]") and 1 or -1)
    elseif bracket_depth == 0 then
      members[#members + 1] = (type_name:sub(start_index, index - 1):gsub("%?$", ""))
      start_index = index + 1
    end
  end
  return members
end

---Returns the fields of a class, including inherited ones.
---@param type_name string
---@return fuzzer.Declaration[]
function generator.list_fields(type_name)
  local class = types[type_name]
  if not class then
    return {}
  end
  local fields = class.parent and generator.list_fields(class.parent) or {}
  return table.move(class.fields, 1, #class.fields, #fields + 1, fields)
end

---Returns the table key of `field`: 1 for the field `[1]`, and otherwise its name.
---@param field fuzzer.Declaration
---@return integer|string
function generator.get_field_key(field)
  return tonumber(field.name:match("^%[(%d)%]") or "") or field.name
end

---@param target fuzzer.Target
---@return table?
local function find_annotation(target)
  for _, annotation in ipairs(types[target.class] and types[target.class].functions or {}) do
    if annotation.name == target.name then
      return annotation
    end
  end
end

---Returns the parameters of `target`, with `self` first. A function without annotations takes any values.
---@param target fuzzer.Target
---@return fuzzer.Declaration[] parameters
---@return boolean is_annotated whether it has `@param` annotations, as every public function does
function generator.get_parameters(target)
  local parameters = {}
  local annotation = find_annotation(target)
  if annotation then
    if annotation.is_method then
      parameters[1] = { name = "self", type_name = target.class }
    end
    return table.move(annotation.parameters, 1, #annotation.parameters, #parameters + 1, parameters), true
  end
  for _, field in ipairs(generator.list_fields(target.class)) do
    local signature = field.name == target.name and field.type_name:match("^fun(%b())") or ""
    for type_name in signature:gmatch(": ([%w.|%[%]]+)") do
      parameters[#parameters + 1] = { type_name = type_name }
    end
  end
  if parameters[1] then
    return parameters, false
  end
  return { { type_name = "any" }, { type_name = "any" }, { type_name = "any", is_optional = true } }, false
end

---Returns an instance of a native class, by calling a function of another class that returns it.
---@param class string
---@param depth integer
---@return any
local function construct_instance(class, depth)
  if depth >= MAX_CONSTRUCTOR_DEPTH then
    return nil
  end
  for _, target in ipairs(require "targets") do
    local annotation = find_annotation(target)
    if annotation and target.class ~= class and annotation.results[1] and annotation.results[1].type_name == class then
      local parameters = generator.get_parameters(target)
      for _ = 1, MAX_CONSTRUCTOR_ATTEMPTS do
        local arguments = generator.generate_arguments(parameters, 0, depth + 1)
        local is_ok, instance = pcall(target.call, table.unpack(arguments, 1, #parameters))
        if is_ok then
          return instance
        end
      end
    end
  end
end

---@param union string a type expression
---@param invalid_period integer one in this many values and nested values is invalid; with 0, none is
---@param depth integer
---@return any
local function generate_value(union, invalid_period, depth)
  if invalid_period > 0 and draw_integer(invalid_period) == 1 then
    return draw_item(invalid_values).create()
  end
  local type_name = draw_item(split_union(union))
  local class = types[type_name]
  local item_type = type_name:match("^%((.*)%)%[%]$") or type_name:match("^(.*)%[%]$")
  local result = {}
  if factories[type_name] then
    return factories[type_name]()
  elseif type_name:find("^fun") then
    return factories["function"]()
  elseif type_name:find('^"') then
    return type_name:sub(2, -2)
  elseif depth > MAX_VALUE_DEPTH then
    return nil
  elseif item_type then
    for index = 1, 1 + draw_integer(2) do
      result[index] = generate_value(item_type, invalid_period, depth + 1)
    end
  elseif type_name:find("^table<") then
    result[draw_item(STRINGS)] = generate_value(type_name:match(", *(.*)>"), invalid_period, depth + 1)
  elseif class and class.alias then
    return generate_value(class.alias, invalid_period, depth)
  elseif class and class.functions[1] then
    local instance = construct_instance(type_name, depth)
    factories[type_name] = function()
      return instance
    end
    return instance
  else
    for _, field in ipairs(generator.list_fields(type_name)) do
      local is_required = not field.is_optional and field.name ~= "[string]"
      if is_required or draw_integer(OPTIONAL_FIELD_PERIOD) == 1 then
        result[generator.get_field_key(field)] = generate_value(field.type_name, invalid_period, depth + 1)
      end
    end
  end
  return result
end

---@param parameters fuzzer.Declaration[]
---@param invalid_period integer see `generate_value`
---@param depth integer
---@return any[]
function generator.generate_arguments(parameters, invalid_period, depth)
  local arguments = {}
  for index, parameter in ipairs(parameters) do
    if parameter.type_name == "string" and STRINGS_BY_PARAMETER[parameter.name or ""] and draw_integer(2) == 1 then
      arguments[index] = STRINGS_BY_PARAMETER[parameter.name]
    elseif not parameter.is_optional or draw_integer(2) == 1 then
      arguments[index] = generate_value(parameter.type_name, parameter.name == "self" and 0 or invalid_period, depth)
    end
  end
  return arguments
end

---@param map rmg.Map
---@return rmg.Graph
local function create_graph(map)
  local graph = map:graph()
  graph:link(graph:zone("a", { start = true }), graph:zone("b"))
  return graph
end

---Returns a function for each basic type that returns a valid value.
---@param map rmg.Map
---@param graph rmg.Graph
---@param noise rmg.Field
---@return table<string, fun(): any>
local function create_factories(map, graph, noise)
  local coarse_scale = 5
  local random_mask = map.all:sample(0.5)
  local function draw_cell()
    -- The second range is also on the coarse grid of stamps.
    local side = draw_item { map.width, map.width // coarse_scale }
    return { draw_integer(side) - 1, draw_integer(side) - 1 }
  end
  return {
    integer = create_sampler { 0, 1, 1, 2, 3, 5, 8 },
    number = create_sampler { 0, 0.25, 0.5, 1, 1, 3, 20 },
    string = create_sampler(STRINGS),
    boolean = create_sampler { true, false },
    ["function"] = create_sampler { function() return 1 end },
    T = create_sampler { 1, 2 },
    any = function()
      return generate_value("integer|number|string|rmg.Mask|rmg.Field|rmg.Cell|rmg.Object|function", 0, 0)
    end,
    ["rmg.Tileset"] = function()
      return map:tileset("crypt", map:tileset("castle"))
    end,
    ["rmg.PrefabSelector"] = create_sampler { "chamber", "gatehouse", { "chamber", "great_hall" } },
    ["rmg.RoomGraph"] = function()
      return { rooms = { "chamber", "chamber", "great_hall" }, links = { { 1, 2 }, { 2, 3, "plain" } } }
    end,
    ["rmg.RuleSet"] = function()
      local legend = { g = "grass", w = "water", o = { walkable = true }, b = { prop = draw_item { "tree", "gold" } } }
      local rule = draw_item { { from = "go", to = "wb" }, { from = "g*/og", to = "b*/*w", probability = 0.1 } }
      return { legend = legend, rules = { rule }, steps = 20, keep_reachable = draw_integer(2) == 1 }
    end,
    ["rmg.SynthesisSpec"] = function()
      return draw_item {
        { sample = "gggg/gwwg/gwwg/gggg", legend = { g = "grass", w = { tile = "road", prop = "gold" } } },
        { adjacency = { grass = { "grass", "water" } }, keep_reachable = true },
      }
    end,
    ["rmg.TileLookup"] = function()
      return { rows = noise, row_thresholds = { 0 }, columns = noise, column_thresholds = { 0 }, tiles = LOOKUP_TILES }
    end,
    ["rmg.Warcraft3Options"] = function()
      local frame = { { -7, -7 }, { 56, 56 } }
      local playable = { { 0, 0 }, { 49, 49 } }
      return { tileset = "D", grounds = { "Ddrt" }, cliffs = { "CDdi" }, frame = frame, playable = playable }
    end,
    ["rmg.Room"] = create_sampler { { 1, 1, 3, 3 }, { 6, 5, 8, 9 } },
    ["rmg.Cell"] = draw_cell,
    ["rmg.Point"] = draw_cell,
    ["rmg.Mask"] = create_sampler {
      map.all, map:mask(), map.center, random_mask, map:rect({ 0, 0 }, { 9, 40 }), map:walkable(),
      map:coarsen(random_mask, coarse_scale),
    },
    ["rmg.Map"] = create_sampler { map },
    ["rmg.Field"] = create_sampler { noise, map:field(2), map:distance(map.center, { through = random_mask }) },
    ["rmg.Object"] = create_sampler(map:objects()),
    ["rmg.Zone"] = create_sampler(map.all_zones),
    ["rmg.Link"] = create_sampler(map.all_links),
    ["rmg.Start"] = create_sampler(map.starts),
    ["rmg.Layout"] = create_sampler { create_graph(map):embed() },
    ["rmg.Graph"] = create_sampler { graph },
    ["rmg.GraphZone"] = create_sampler { graph:zone("c"), graph:zone("d") },
    ["rmg.Template"] = function()
      local template = rmg.template {}
      template:stage("layout", print)
      template:stage("a", print)
      return template
    end,
    ["rmg.Output"] = function()
      return setmetatable({ format = "fuzz", name = "a", notes = {} }, { __index = core.Output })
    end,
  }
end

---@param map rmg.Map
---@param graph rmg.Graph
---@param noise rmg.Field
---@return { name: string, create: fun(): any }[]
local function list_invalid_values(map, graph, noise)
  -- A mask on a grid of another size.
  local foreign_mask = rmg.read("scripts/foreign_mask.json")
  local rolled_back_object
  map:try(function()
    rolled_back_object = map:place("chest")[1]
    rmg.fail("roll back")
  end)
  local constants = {
    nan = 0 / 0, infinity = math.huge, minus_infinity = -math.huge,
    negative = -1, zero = 0, fraction = 0.5, tiny = 1e-300, huge = 1e300,
    million = 1000000, minus_million = -1000000, past_31_bits = 1 << 31, past_32_bits = 1 << 32,
    max_integer = math.maxinteger, min_integer = math.mininteger,
    empty_string = "", binary_string = "\0\255é\27", long_string = ("é"):rep(3000),
    true_value = true, false_value = false, function_value = function() end,
    mask = map.all, empty_mask = map:mask(), foreign_mask = foreign_mask,
    field = noise, infinite_field = noise / 0, foreign_field = foreign_mask:clearance(),
    rolled_back_object = rolled_back_object, graph = graph,
  }
  -- Tables are created for each call, because a target may modify them.
  local constructors = {
    nil_value = function() end,
    empty_table = function() return {} end,
    nan_cell = function() return { 0 / 0, 0 / 0 } end,
    distant_cell = function() return { 1000000, -1000000 } end,
    huge_cell = function() return { 1 << 31, 1e300 } end,
    cell_outside_map = function() return { -1, map.height } end,
    long_line = function() return { { -1000000, -1000000 }, { 1000000, 999999 } } end,
    zero_length_line = function() return { { 3, 3 }, { 3, 3 }, { 3, 3 } } end,
    foreign_mask_list = function() return { foreign_mask } end,
    forged_zone = function() return { id = 1 << 40, level = 99, index = 99, area = foreign_mask, at = { 1, 1 } } end,
    cyclic_table = function()
      local cyclic = {}
      cyclic[1] = cyclic
      cyclic.area = cyclic
      return cyclic
    end,
  }
  local values = {}
  for name, value in pairs(constants) do
    values[#values + 1] = { name = name, create = create_sampler { value } }
  end
  for name, create in pairs(constructors) do
    values[#values + 1] = { name = name, create = create }
  end
  return values
end

---Prepares the values for `map`, and returns the invalid ones.
---@param map rmg.Map
---@return { name: string, create: fun(): any }[]
function generator.initialize(map)
  random_state = math.random(1 << 40)
  local graph = create_graph(map)
  local noise = map:noise()
  factories = create_factories(map, graph, noise)
  invalid_values = list_invalid_values(map, graph, noise)
  return invalid_values
end

return generator
