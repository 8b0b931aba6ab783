-- Copies and restores the Lua state of scripts. A node is a table or a script's function. Its slots, as returned by
-- `core.read_slots`, are the table's entries and metatable, or the function's upvalues.
local core = require "rmg.core"

local snapshots = {}

local raw_next = core.raw_next
local read_slots = core.read_slots

-- The names of the library's metatables whose tables hold their own data.
local IS_PLAIN_DATA = { cell = true, record = true }

---@alias rmg.StateNode table|function

---@class rmg.Snapshot
---@field slots table<rmg.StateNode, table> a copy of each node's slots
---@field sizes table<rmg.StateNode, integer> the slot count of each copy

---Overrides `is_library_table`: true for the library's mutable state, false for tables that scripts may write to.
---@type table<table, boolean>
snapshots.library_tables = {}

---@param metatable? table
---@return boolean
local function has_library_accessor(metatable)
  local getter = metatable and rawget(metatable, "__index")
  local setter = metatable and rawget(metatable, "__newindex")
  return type(getter) == "function" and not core.locate_function(getter)
    or type(setter) == "function" and not core.locate_function(setter)
end

---Returns whether `value` is a metatable or proxy of the library, such as `map` or `p`. Those are compared by identity.
---@param value table
---@return boolean
function snapshots.is_library_table(value)
  local override = snapshots.library_tables[value]
  if override ~= nil then
    return override
  end
  local metatable = getmetatable(value)
  return rawget(value, core.BACKING_KEY) ~= nil
    or not IS_PLAIN_DATA[metatable] and has_library_accessor(metatable ~= nil and core.get_raw_metatable(value) or nil)
    or has_library_accessor(value)
end

---Copies the nodes that `roots` reach into `snapshot`, except those that it holds already.
---@param snapshot rmg.Snapshot
---@param roots any[]
---@param excluded? table<rmg.StateNode, any> nodes at which the traversal stops, unless they are roots
function snapshots.extend(snapshot, roots, excluded)
  local copies = snapshot.slots
  local sizes = snapshot.sizes
  local visited = {}
  local stack = table.move(roots, 1, #roots, 1, {})
  local top = #roots
  excluded = excluded or visited
  ---@param value any
  local function push(value)
    local value_type = type(value)
    if (value_type == "table" or value_type == "function") and not (visited[value] or excluded[value]) then
      top = top + 1
      stack[top] = value
      visited[value] = true
    end
  end
  while top > 0 do
    local node = stack[top]
    top = top - 1
    if not copies[node] and not (type(node) == "table" and snapshots.is_library_table(node)) then
      local copy, size = read_slots(node)
      if copy then
        copies[node] = copy
        sizes[node] = size
        if type(node) == "function" and type(copy._ENV) == "table" then
          snapshots.library_tables[copy._ENV] = false
        end
        for key, value in raw_next, copy do
          push(key)
          push(value)
        end
      end
    end
  end
end

---@param roots any[]
---@param excluded? table<rmg.StateNode, any> see `snapshots.extend`
---@return rmg.Snapshot
function snapshots.capture(roots, excluded)
  local snapshot = { slots = {}, sizes = {} }
  snapshots.extend(snapshot, roots, excluded)
  return snapshot
end

---@param snapshot rmg.Snapshot
---@return rmg.StateNode[] nodes in no repeatable order
function snapshots.find_changed_nodes(snapshot)
  return core.find_changed_nodes(snapshot.slots, snapshot.sizes)
end

---@param a any
---@param b any
---@return boolean
local function are_identical(a, b)
  if math.type(a) == "float" or math.type(b) == "float" then
    return math.type(a) == math.type(b) and string.pack("d", a) == string.pack("d", b)
  end
  return rawequal(a, b)
end

---@param before table slots
---@param after table slots
---@return any[] keys in no repeatable order
function snapshots.find_changed_keys(before, after)
  local keys = {}
  for key, value in raw_next, before do
    if not are_identical(value, after[key]) then
      keys[#keys + 1] = key
    end
  end
  for key in raw_next, after do
    if before[key] == nil then
      keys[#keys + 1] = key
    end
  end
  return keys
end

---Writes the copies in `snapshot` back to their nodes.
---@param snapshot rmg.Snapshot
function snapshots.restore(snapshot)
  for _, node in ipairs(snapshots.find_changed_nodes(snapshot)) do
    local copy = snapshot.slots[node]
    for _, key in ipairs(snapshots.find_changed_keys(copy, (read_slots(node)) --[[@as table]])) do
      core.write_slot(node, key, copy[key])
    end
  end
end

return snapshots
