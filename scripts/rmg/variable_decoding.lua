-- Converts a stage's stored changes to variables into assignments. variable_encoding.lua describes the encoding.
local core = require "rmg.core"
local values = require "rmg.variable_values"

local decoding = {}

---@class rmg.SlotWrite
---@field change rmg.VariableChange
---@field node? rmg.StateNode nil if the slot cannot be addressed
---@field key any
---@field value any

---Resolves the changes of `record` against `scope.snapshot`, and assigns nothing.
---@param scope rmg.VariableScope
---@param record rmg.VariableRecord
---@param on_missing fun(name: string) raises the error for a variable that the scripts no longer have
---@return rmg.SlotWrite[]
function decoding.decode_changes(scope, record, on_missing)
  local copies = scope.snapshot.slots
  local tables = {}
  local pending_indices = {}
  local writes = {}
  local list_lengths = {}
  local name
  ---@param encoded any
  ---@return any
  local function decode_value(encoded)
    if type(encoded) ~= "table" then
      return encoded
    elseif encoded.handle then
      return encoded.handle == "nan" and 0 / 0 or scope.handles[encoded.handle]
    elseif encoded.kind == "rmg.Map" then
      return scope.map:level(encoded.id)
    elseif encoded.kind then
      return scope.map[encoded.kind == "zone" and "all_zones" or "all_links"][encoded.id] or on_missing(name)
    elseif encoded.bytes then
      local characters = {}
      for index, byte in ipairs(encoded.bytes) do
        characters[index] = string.char(byte)
      end
      return table.concat(characters)
    elseif encoded.table then
      if not tables[encoded.table] then
        tables[encoded.table] = {}
        table.insert(pending_indices, encoded.table)
      end
      return tables[encoded.table]
    end
    local node = encoded.module and core.require_by_id(encoded.module) or scope.stage_function
    for _, key in ipairs(encoded.path) do
      node = (copies[node] or {})[decode_value(key)]
    end
    return values.is_node(node) and node or on_missing(name)
  end

  for index, change in ipairs(record.changes) do
    name = change.name
    local write = { change = change, node = decode_value(change.node), key = decode_value(change.key) }
    write.value = decode_value(change.value)
    local lacks_upvalue = type(write.node) == "function" and not pcall(core.get_upvalue_id, write.node, write.key)
    if write.node and (not copies[write.node] or lacks_upvalue) then
      on_missing(name)
    elseif write.node and change.is_append then
      list_lengths[write.node] = list_lengths[write.node] or values.count_items(copies[write.node])
      write.key = list_lengths[write.node] + write.key
    end
    while pending_indices[1] do
      local table_index = table.remove(pending_indices)
      local entries = record.tables[table_index]
      for entry_index = 1, #entries, 2 do
        core.write_slot(tables[table_index], decode_value(entries[entry_index]), decode_value(entries[entry_index + 1]))
      end
    end
    writes[index] = write
  end
  return writes
end

return decoding
