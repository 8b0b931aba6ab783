-- Merges a template's catalogues over the default one.
local core = require "rmg.core"
local tables = require "rmg.tables"
local validation = require "rmg.validation"

local DEFAULT_PATH = "scripts/catalogues/default.toml"

-- An entry that lacks this key extends the earlier entry of the same name, unless it has `extends = false`.
local DEFINING_KEYS = { objects = "shape", creatures = "power" }

local GUARD_OPTIONS = {
  radius = "number",
  min_stack_size = "number",
  max_stack_size = "number",
  strongest_fraction = "number",
  link_strength = "number",
  creature_defaults = "table",
  looks = "table",
}
local GUARD_RANGES = {
  min_stack_size = { min = 1, max = 1000000000 },
  max_stack_size = { min = 1, max = 1000000000 },
  strongest_fraction = { min = 0, max = 1 },
  link_strength = { min = 0, max = 1000000000 },
}
local LOOK_OPTIONS = { when = "table", icon = "string", color = "string", label = "string" }

---The merged catalogues of a template. It is read-only.
---@class rmg.Catalogue
---@field tiles table<string, rmg.TileSpec> the tiles, by name
---@field objects table<string, rmg.ObjectSpec> the object types, by name
---@field creatures rmg.Creature[] the creatures, weakest first
---@field guards rmg.GuardSettings the rules for guards, with every key present

---@class rmg.Creature: rmg.CreatureSpec
---@field name string its key in the catalogue
---@field power number the strength of one creature

---@class rmg.CatalogueLayer
---@field origin string how error messages name the catalogue
---@field entries rmg.CatalogueSpec

local catalogues = {}

---Raises an error if the `guards` section of one catalogue is invalid.
---@param settings table
---@param origin string
function catalogues.check_guard_settings(settings, origin)
  validation.check_options(settings, GUARD_OPTIONS)
  for key, range in pairs(GUARD_RANGES) do
    local value = settings[key]
    if value and not (value >= range.min and value <= range.max) then
      local message = "`guards.%s` in %s must be from %d to %d, not %s"
      validation.raise_error(message:format(key, origin, range.min, range.max, value))
    end
  end
  for _, look in ipairs(settings.looks or {}) do
    validation.check_options(validation.check_type(look, "table", "an item of `guards.looks`"), LOOK_OPTIONS)
  end
end

---@param layers rmg.CatalogueLayer[]
---@return rmg.GuardSettings
local function merge_guard_settings(layers)
  local settings = {}
  catalogues.check_guard_settings(layers[1].entries.guards or {}, DEFAULT_PATH)
  for _, layer in ipairs(layers) do
    tables.merge_into(settings, layer.entries.guards or {})
  end
  -- A pack can replace the default catalogue with a file that omits settings.
  if #tables.list_keys(settings) < #tables.list_keys(GUARD_OPTIONS) then
    settings = tables.merge_into(core.read_built_in_catalogue().guards, settings)
  end
  if settings.min_stack_size > settings.max_stack_size then
    local message = "`guards.min_stack_size` is %s, which exceeds `guards.max_stack_size` of %s"
    validation.raise_error(message:format(settings.min_stack_size, settings.max_stack_size))
  end
  return settings
end

---Returns a copy of `base` with the keys of `entry`. Tables with named keys are merged, and lists are replaced.
---@param base table
---@param entry table
---@return table
local function merge_recursively(base, entry)
  local merged = tables.merge_into({}, base)
  for key, value in pairs(entry) do
    local is_nested = type(value) == "table" and type(base[key]) == "table" and value[1] == nil and base[key][1] == nil
    if is_nested then
      merged[key] = merge_recursively(base[key], value)
    else
      merged[key] = value
    end
  end
  return merged
end

---Returns the definition of `name` after a catalogue's `entry`, which either extends or replaces `earlier`.
---@param section "tiles"|"objects"|"creatures"
---@param name string
---@param entry any
---@param earlier any
---@return any
local function apply_entry(section, name, entry, earlier)
  if type(entry) ~= "table" then
    return entry
  end
  local extends = entry.extends
  if extends == nil then
    local defining_key = DEFINING_KEYS[section]
    extends = defining_key ~= nil and entry[defining_key] == nil and type(earlier) == "table"
    if not extends then
      return entry
    end
  elseif validation.check_type(extends, "boolean", ("`extends` of `%s`"):format(name)) and not earlier then
    validation.raise_error(("`%s` has `extends = true`, but no earlier catalogue has it in `%s`"):format(name, section))
  end
  local definition = merge_recursively(extends and earlier or {}, entry)
  definition.extends = nil
  return definition
end

---Returns the creatures of the template's catalogues, or the default ones if none of those has a `creatures` section.
---@param layers rmg.CatalogueLayer[]
---@return table<string, rmg.CreatureSpec>
local function merge_creatures(layers)
  local entries
  for index = 2, #layers do
    local creatures = layers[index].entries.creatures
    entries = entries or creatures and {}
    for name, entry in pairs(creatures or {}) do
      entries[name] = apply_entry("creatures", name, entry, entries[name])
    end
  end
  return entries or layers[1].entries.creatures or {}
end

---@param entries table<string, rmg.CreatureSpec>
---@param defaults table<string, any>
---@return rmg.Creature[] weakest first
local function list_creatures(entries, defaults)
  local creatures = {}
  for name, entry in pairs(entries) do
    local power = type(entry) == "table" and entry.power
    if type(power) ~= "number" or power <= 0 then
      validation.raise_error(("creature `%s` needs a `power` above 0"):format(name))
    end
    local creature = tables.merge_into(tables.merge_into({}, defaults), entry)
    creature.name = name
    table.insert(creatures, creature)
  end
  table.sort(creatures, function(a, b)
    return a.power < b.power
  end)
  return creatures
end

---Returns whether each property in `conditions` has the stated value, or one of the listed values, in `creature`.
---@param creature rmg.Creature
---@param conditions table<string, any>
---@return boolean
local function meets_conditions(creature, conditions)
  for property, expected in pairs(conditions) do
    if not tables.create_set(type(expected) == "table" and expected or { expected })[creature[property]] then
      return false
    end
  end
  return true
end

---Returns the object type of a creature that the catalogue does not list as an object.
---@param creature rmg.Creature
---@param looks rmg.GuardLook[]
---@return rmg.ObjectSpec
local function create_guard_type(creature, looks)
  for _, look in ipairs(looks) do
    if not look.when or meets_conditions(creature, look.when) then
      return { kind = "guard", icon = look.icon or "guard", color = look.color, label = look.label }
    end
  end
  return { kind = "guard", icon = "guard" }
end

---Returns the merged entries of one section, and the origin of each.
---@param layers rmg.CatalogueLayer[]
---@param section "tiles"|"objects"
---@return table<string, table> entries
---@return table<string, string> origins
local function merge_section(layers, section)
  local entries = {}
  local origins = {}
  for _, layer in ipairs(layers) do
    for name, entry in pairs(layer.entries[section] or {}) do
      entries[name] = apply_entry(section, name, entry, entries[name])
      origins[name] = layer.origin
    end
  end
  return entries, origins
end

---Returns `entries` as the `{ name, entry, origin, is_default }` items that `core.create_map` takes.
---@param entries table<string, table>
---@param origins table<string, string>
---@return table[]
local function list_core_entries(entries, origins)
  local items = {}
  for name, entry in pairs(entries) do
    local value = type(entry) == "table" and type(entry.data) == "table" and entry.data.value
    if value and type(value) ~= "number" then
      validation.raise_error(("the `value` of `%s` in %s must be a number"):format(name, origins[name]))
    end
    table.insert(items, { name, entry, origins[name], origins[name] == DEFAULT_PATH })
  end
  return items
end

---Returns the merged catalogue of `template`, and its tiles and objects in the form that `core.create_map` takes.
---@param template rmg.Template
---@return rmg.Catalogue catalogue
---@return table[] tiles
---@return table[] objects
function catalogues.build_catalogue(template)
  local default_layer = { origin = DEFAULT_PATH, entries = core.read_file(DEFAULT_PATH) }
  if template.spec.default_catalogue == false then
    default_layer.entries = { guards = default_layer.entries.guards }
  end
  local layers = tables.append_all({ default_layer }, template.catalogues)
  local tiles, tile_origins = merge_section(layers, "tiles")
  local objects, object_origins = merge_section(layers, "objects")
  local guards = merge_guard_settings(layers)
  local creature_entries = merge_creatures(layers)
  local creatures = list_creatures(creature_entries, guards.creature_defaults)
  local creature_origin = creature_entries == default_layer.entries.creatures and DEFAULT_PATH or "the creatures"
  for _, creature in ipairs(creatures) do
    objects[creature.name] = objects[creature.name] or create_guard_type(creature, guards.looks)
    object_origins[creature.name] = object_origins[creature.name] or creature_origin
  end
  local catalogue = { tiles = tiles, objects = objects, creatures = creatures, guards = guards }
  return catalogue, list_core_entries(tiles, tile_origins), list_core_entries(objects, object_origins)
end

return catalogues
