-- The metatables of placed prefabs and their doors. Reading a misspelt field is an error, because a nil would silently
-- end a list such as `{ town, door.door_step }`.
---@type rmg.Core
local core = ...

local type, gmatch = type, string.gmatch

-- Fields that other kinds of location have, and that code which accepts any location tests for.
local IS_LOCATION_FIELD = { area = true, id = true, index = true, kind = true }

---@param category string
---@param optional_field string the field that may be nil
---@param required_fields string separated by spaces
---@return table
local function create_metatable(category, optional_field, required_fields)
  local function get_absent_field(_, key)
    if type(key) ~= "string" or key == optional_field or IS_LOCATION_FIELD[key] then
      return nil
    end
    local names = { optional_field }
    for name in gmatch(required_fields, "%S+") do
      if name == key then
        return nil
      end
      names[#names + 1] = name
    end
    return core.raise_unknown_name(category, key, names)
  end
  return { __index = get_absent_field, __metatable = "record" }
end

core.RECORD_METATABLES = {
  prefab = create_metatable(
    "prefab field",
    "room",
    "name tags data copy level at area rotation reflected doors marks objects variations"
  ),
  door = create_metatable("door field", "to", "at level step doorstep width type"),
}

return core.RECORD_METATABLES.prefab, core.RECORD_METATABLES.door
