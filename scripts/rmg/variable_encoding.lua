-- Converts the changes that a stage made to variables into data for the map file.
--
-- A boolean, a finite number, a UTF-8 string, a mask or an object is stored unchanged. Any other value is a table:
--
-- | Encoding | Value |
-- |---|---|
-- | `{ handle = NAME }` | nil, a non-finite number, or a value of the library such as `p` |
-- | `{ kind = KIND, id = ID }` | a level, a zone or a link |
-- | `{ bytes = { ... } }` | any other string |
-- | `{ path = { KEY, ... }, module = ID }` | a node that existed before the stage, from its function or from a module |
-- | `{ table = INDEX }` | a table that the stage created, in the record's `tables` |
local core = require "rmg.core"
local snapshots = require "rmg.snapshots"
local values = require "rmg.variable_values"

local encoding = {}

local raw_next = core.raw_next
local METATABLE_KEY = core.METATABLE_KEY

---@class rmg.VariableChange
---@field name string the variable and its key path, for messages
---@field node? table the encoded table or function; nil if the slot cannot be addressed
---@field key? any encoded
---@field is_append? boolean `key` counts from the end of the list
---@field value? any encoded
---@field unstorable? string the type that prevents storing the value
---@field fingerprint? string of an unstorable value

---@class rmg.VariableRecord
---@field changes rmg.VariableChange[]
---@field tables any[][] the encoded keys and values of each new table, alternating

---@class rmg.NodePath
---@field parent? rmg.StateNode
---@field key? any
---@field module? string of a root
---@field name string

---@class rmg.Encoder
---@field snapshot rmg.Snapshot the state before the stage
---@field handle_names table<any, string>
---@field paths table<rmg.StateNode, rmg.NodePath>
---@field nodes rmg.StateNode[] those with a path, in breadth-first order
---@field tables any[][]
---@field table_indices table<table, integer>
---@field sources table[] the table behind each of `tables`
local Encoder = {}
Encoder.__index = Encoder

---Returns a string that orders `key` among other keys in every run, or nil if it has none.
---@param key any
---@return string?
function Encoder:get_sort_key(key)
  if math.type(key) == "integer" then
    return string.pack(">c1j", "1", key + math.mininteger)
  elseif type(key) == "string" then
    return "2" .. key
  elseif type(key) == "number" or type(key) == "boolean" then
    return ("3%q"):format(key)
  end
  local name = self.handle_names[key] or self.paths[key] and self.paths[key].name
  local map_element = values.encode_map_element(key)
  name = name
    or map_element and map_element.kind .. map_element.id
    or type(key) == "userdata" and core.hash_userdata(key)
  return name and "4" .. name or nil
end

---@param keys any[]
---@return any[] sorted those of `keys` that have a repeatable order
---@return boolean is_complete
function Encoder:sort_keys(keys)
  local sorted = {}
  local sort_keys = {}
  for _, key in ipairs(keys) do
    sort_keys[key] = self:get_sort_key(key)
    if sort_keys[key] then
      sorted[#sorted + 1] = key
    end
  end
  table.sort(sorted, function(a, b)
    return sort_keys[a] < sort_keys[b]
  end)
  return sorted, #sorted == #keys
end

---Returns the name of a slot as a script would write it.
---@param node rmg.StateNode
---@param key any
---@return string
function Encoder:format_slot(node, key)
  local prefix = self.paths[node].name
  if type(node) == "function" then
    return key
  elseif key == METATABLE_KEY then
    return ("getmetatable(%s)"):format(prefix)
  elseif type(key) == "string" and key:find("^[%a_][%w_]*$") then
    return prefix .. "." .. key
  end
  local is_printable = type(key) == "string" and utf8.len(key) or type(key) == "number" or type(key) == "boolean"
  return ("%s[%s]"):format(prefix, is_printable and (type(key) == "string" and "%q" or "%s"):format(key) or type(key))
end

---Records a shortest path to each node that `root` reached before the stage.
---@param root any
---@param path rmg.NodePath
function Encoder:add_paths(root, path)
  local nodes = self.nodes
  local paths = self.paths
  if not values.is_node(root) or paths[root] then
    return
  end
  local index = #nodes + 1
  nodes[index] = root
  paths[root] = path
  while nodes[index] do
    local node = nodes[index]
    local keys = {}
    local slots = self.snapshot.slots[node] or {}
    for key, value in raw_next, slots do
      if values.is_node(value) and not paths[value] then
        keys[#keys + 1] = key
      end
    end
    for _, key in ipairs((self:sort_keys(keys))) do
      local value = slots[key]
      if not (paths[value] or self.handle_names[value]) then
        nodes[#nodes + 1] = value
        paths[value] = { parent = node, key = key, name = self:format_slot(node, key) }
      end
    end
    index = index + 1
  end
end

---Encodes `value`, but only reserves an index for a new table. Raises `{ unstorable = TYPE }` if it cannot.
---@param value any
---@return any
function Encoder:encode_shallow(value)
  local kind = type(value)
  local map_element = values.encode_map_element(value)
  value = values.unwrap_view(value)
  if map_element then
    return map_element
  elseif value == nil or value ~= value then
    return { handle = value == nil and "nil" or "nan" }
  elseif self.handle_names[value] then
    return { handle = self.handle_names[value] }
  elseif kind == "string" and not utf8.len(value) then
    local bytes = {}
    for index = 1, #value do
      bytes[index] = value:byte(index)
    end
    return { bytes = bytes }
  elseif self.paths[value] then
    local reversed_keys = {}
    local keys = {}
    local path = self.paths[value]
    while path.parent do
      reversed_keys[#reversed_keys + 1] = self:encode_shallow(path.key)
      path = self.paths[path.parent]
    end
    for index = #reversed_keys, 1, -1 do
      keys[#keys + 1] = reversed_keys[index]
    end
    return { path = keys, module = path.module }
  elseif kind == "table" and not snapshots.is_library_table(value) then
    if not self.table_indices[value] then
      self.sources[#self.sources + 1] = value
      self.table_indices[value] = #self.sources
    end
    return { table = self.table_indices[value] }
  elseif values.is_node(value) or kind == "userdata" and not core.is_storable(value) then
    error({ unstorable = kind == "table" and "a table of rmg's own" or core.get_type_name(value) })
  end
  return value
end

---Encodes `value` with all the new tables that it reaches.
---@param value any
---@return any encoded nil if `value` cannot be stored
---@return string? unstorable the type that prevents it
function Encoder:encode(value)
  local tables = self.tables
  local sources = self.sources
  local table_count = #tables
  local ok, result = pcall(function()
    local encoded = self:encode_shallow(value)
    while #tables < #sources do
      local slots = core.read_slots(sources[#tables + 1]) --[[@as table]]
      local entries = {}
      local keys, is_complete = self:sort_keys(snapshots.find_changed_keys({}, slots))
      if not is_complete then
        error({ unstorable = "a table that is used as a key" })
      end
      for index, key in ipairs(keys) do
        entries[2 * index - 1] = self:encode_shallow(key)
        entries[2 * index] = self:encode_shallow(slots[key])
      end
      tables[#tables + 1] = entries
    end
    return encoded
  end)
  if ok then
    return result
  elseif type(result) ~= "table" or not result.unstorable then
    error(result, 0)
  end
  for index = #sources, table_count + 1, -1 do
    self.table_indices[sources[index]] = nil
    sources[index] = nil
    tables[index] = nil
  end
  return nil, result.unstorable
end

---Adds the changes of one node to `changes`.
---@param node rmg.StateNode
---@param is_relevant fun(node: rmg.StateNode, key: any): boolean
---@param changes rmg.VariableChange[]
function Encoder:add_changes(node, is_relevant, changes)
  local before = self.snapshot.slots[node]
  local after = core.read_slots(node) --[[@as table]]
  local keys, is_complete = self:sort_keys(snapshots.find_changed_keys(before, after))
  local old_length = values.count_items(before)
  local new_length = values.count_items(after)
  if not is_complete and is_relevant(node) then
    changes[#changes + 1] = { name = self.paths[node].name, unstorable = "a table that is used as a key" }
  end
  for _, key in ipairs(keys) do
    if is_relevant(node, key) then
      local change = { name = self:format_slot(node, key) }
      change.is_append = math.type(key) == "integer" and key > old_length and key <= new_length or nil
      change.node = self:encode(node)
      change.key, change.unstorable = self:encode(change.is_append and key - old_length or key)
      if change.node and not change.unstorable then
        change.value, change.unstorable = self:encode(after[key])
        change.fingerprint = change.unstorable and values.compute_fingerprint(after[key], self.snapshot)
      else
        change.node = nil
        change.unstorable = "a key that is not a string, a number or an object"
      end
      changes[#changes + 1] = change
    end
  end
end

---@class rmg.VariableScope
---@field snapshot rmg.Snapshot the state before the stage
---@field stage_function function
---@field map rmg.Map
---@field handles table<string, any> values that are stored by name

---Describes how `changed_nodes` differ from their copies in `scope.snapshot`.
---@param scope rmg.VariableScope
---@param changed_nodes rmg.StateNode[]
---@param is_relevant fun(node: rmg.StateNode, key: any): boolean whether to record a slot; without `key`, a table
---@return rmg.VariableRecord
function encoding.encode_changes(scope, changed_nodes, is_relevant)
  local encoder = { handle_names = {}, paths = {}, nodes = {}, tables = {}, table_indices = {}, sources = {} }
  setmetatable(encoder, Encoder).snapshot = scope.snapshot
  for name, value in pairs(scope.handles) do
    encoder.handle_names[value] = name
  end
  encoder:add_paths(scope.stage_function, { name = "the stage" })
  for _, module in ipairs(core.script_modules) do
    encoder:add_paths(module.value, { module = module.id, name = ("require(%q)"):format(module.name) })
  end

  local changes = {}
  local is_changed = {}
  local has_unnamed_change = false
  for _, node in ipairs(changed_nodes) do
    is_changed[node] = true
    has_unnamed_change = has_unnamed_change or type(node) == "table" and not encoder.paths[node] and is_relevant(node)
  end
  for _, node in ipairs(encoder.nodes) do
    if is_changed[node] then
      encoder:add_changes(node, is_relevant, changes)
    end
  end
  if has_unnamed_change then
    changes[#changes + 1] = { name = "a table", unstorable = "a table that is reachable only through a table key" }
  end
  return { changes = changes, tables = encoder.tables }
end

return encoding
