-- Classifies and hashes the values that the variables of scripts hold.
local core = require "rmg.core"
local snapshots = require "rmg.snapshots"

local values = {}

---@param value any
---@return boolean
function values.is_node(value)
  return type(value) == "table" or type(value) == "function"
end

-- The field that identifies an element of the map, by the name of its metatable.
local ID_FIELDS = { ["rmg.Map"] = "index", zone = "id", link = "id" }

---Returns the encoding of a level, a zone or a link, and nil for any other value.
---@param value any
---@return { kind: string, id: integer }?
function values.encode_map_element(value)
  local kind = type(value) == "table" and getmetatable(value)
  return ID_FIELDS[kind] and { kind = kind, id = value[ID_FIELDS[kind]] } or nil
end

---Returns the table behind a read-only view such as `object.at`, and any other value unchanged.
---@param value any
---@return any
function values.unwrap_view(value)
  local kind = type(value) == "table" and getmetatable(value)
  return (kind == "read-only" or kind == "cell") and rawget(value, core.BACKING_KEY) or value
end

---Returns the length of the list in `slots`: the last of its consecutive integer keys.
---@param slots table
---@return integer
function values.count_items(slots)
  local count = 0
  while slots[count + 1] ~= nil do
    count = count + 1
  end
  return count
end

---Returns a hash of the contents of `value`, or nil if it holds userdata that cannot be compared.
---@param value any
---@param snapshot rmg.Snapshot the state before the stage; its nodes count by their type alone
---@return string?
function values.compute_fingerprint(value, snapshot)
  local is_comparable = true
  local is_on_stack = {}
  local hashes = {}
  ---@param item any
  ---@return string
  local function hash_value(item)
    local kind = type(item)
    local map_element = values.encode_map_element(item)
    item = values.unwrap_view(item)
    if map_element then
      return map_element.kind .. map_element.id
    elseif item == core.METATABLE_KEY then
      return "metatable"
    elseif kind == "userdata" then
      -- A tileset is immutable, and depends only on files.
      local text = core.hash_userdata(item) or core.get_type_name(item):match("tileset")
      is_comparable = is_comparable and text ~= nil
      return text or kind
    elseif not values.is_node(item) then
      return ("%q"):format(item)
    elseif hashes[item] then
      return hashes[item]
    elseif is_on_stack[item] or snapshot.slots[item] or kind == "table" and snapshots.is_library_table(item) then
      return kind
    end
    -- The hashes inside a cycle depend on where it is entered, so the keys are visited in order.
    local entry_hashes = {}
    local slots = core.read_slots(item) or {}
    local keys = snapshots.find_changed_keys({}, slots)
    table.sort(keys, function(a, b)
      return tostring(a) < tostring(b)
    end)
    is_on_stack[item] = true
    for index, key in ipairs(keys) do
      entry_hashes[index] = hash_value(key) .. "=" .. hash_value(slots[key])
    end
    table.sort(entry_hashes)
    local line = kind == "function" and core.locate_function(item)
    is_comparable = is_comparable and (kind == "table" or line ~= nil)
    is_on_stack[item] = nil
    hashes[item] = tostring(core.derive_seed(tostring(line) .. table.concat(entry_hashes, ",")))
    return hashes[item]
  end
  local fingerprint = hash_value(value)
  return is_comparable and fingerprint or nil
end

return values
