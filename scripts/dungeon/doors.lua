-- Doors, locks and keys. Every lock can be opened, because its key is reachable without passing through its door.
local Layout = require "dungeon.layout"
local rmg = require "rmg"

local doors = {}

---@class dungeon.Lock
---@field key string the key's object type, such as "red_key"; its doors then have the type "red_door"
---@field doors rmg.Cell[]
---@field cell? rmg.Cell the key's cell

---@class dungeon.Doors
---@field plain rmg.Mask the cells of the doors that have no lock
---@field locks dungeon.Lock[] in an order in which they can be opened

local KEY_TYPES = { "red_key", "blue_key", "green_key", "white_key" }
local FOUR_CONNECTED = { diagonal = false }
-- A lock disconnects at least MIN_LOCKED_CELLS cells, and at most MAX_LOCKED_FRACTION of the level.
local MIN_LOCKED_CELLS = 6
local MAX_LOCKED_FRACTION = 0.85
-- The preferred minimum path length from a key to its door and to the stairs up, in stamps.
local MIN_KEY_DISTANCE = 6

---Returns up to `count` locks on choke points, preferably in doorways. They alternate between the shortest path to the
---stairs down and the rest of the level.
---@param layout dungeon.Layout
---@param passages rmg.Mask
---@param doorways rmg.Mask
---@param count integer
---@return dungeon.Lock[]
local function choose_locks(layout, passages, doorways, count)
  local open = layout:get_open_cells()
  -- A lock on these cells would only protect an empty dead end, or a door that already has a lock.
  local excluded = open:shaped("corridor", "bend", "dead_end"):flood(open:shaped("dead_end") | layout.pinned)
  local chokes = open:chokes(layout.up):between(MIN_LOCKED_CELLS, MAX_LOCKED_FRACTION * #open) & (passages - excluded)
  local up_distances = layout:get_distances(layout.up)
  local shortest_path = (up_distances + layout:get_distances(layout.down)):below(up_distances:at(layout.down) + 1)
  local locks = {}
  for index = 1, math.min(count, #KEY_TYPES) do
    local preferred = index % 2 == 1 and chokes & shortest_path or chokes - shortest_path
    local cell = (preferred & doorways):pick() or preferred:pick() or chokes:pick()
    if not cell then
      break
    end
    locks[index] = { key = KEY_TYPES[index], doors = { cell } }
    chokes = chokes - passages:flood(cell):grow(3)
  end
  return locks
end

---Sets the `cell` of each lock to one that is reachable before its door is opened, and returns the locks in opening
---order. In a small level several keys may share a cell, in the worst case that of the stairs up.
---@param layout dungeon.Layout
---@param pending dungeon.Lock[] this list is emptied
---@param key_area rmg.Mask the cells where a key may be
---@return dungeon.Lock[]
local function place_keys(layout, pending, key_area)
  local open = layout:get_open_cells()
  for _, lock in ipairs(pending) do
    open = open - open:only(lock.doors)
  end
  local ordered = {}
  local unused = key_area
  local previously_reachable = layout.grid - layout.grid
  while #pending > 0 do
    local reachable = open:flood(layout.up)
    local adjacent = reachable:grow()
    local index = 1
    while not adjacent:meets(pending[index].doors) do
      index = index + 1
    end
    local lock = table.remove(pending, index)
    -- The preferred cells are behind the previous door, off the path from the stairs to this door, and far from both.
    local candidates = (reachable - previously_reachable) & unused
    if #candidates < MIN_LOCKED_CELLS then
      candidates = reachable & unused
    end
    local door_distances = reachable:walks(lock.doors, FOUR_CONNECTED)
    local up_distances = reachable:walks(layout.up, FOUR_CONNECTED)
    local distant = candidates - door_distances:below(MIN_KEY_DISTANCE) - up_distances:below(MIN_KEY_DISTANCE)
    lock.cell = (door_distances + up_distances):highest(0.4, distant):pick()
      or candidates:pick()
      or (reachable & key_area):pick()
      or layout.up
    ordered[#ordered + 1] = lock
    previously_reachable = reachable
    open = open | layout.grid:only(lock.doors)
    unused = unused - unused:only(lock.cell)
  end
  return ordered
end

---@param key_type string
---@return string
local function get_door_type(key_type)
  return tostring(key_type):gsub("_key$", "") .. "_door"
end

---Returns the lock of a bespoke room that has one. Raises an error if its doors cannot be locked.
---@param map rmg.Map
---@param room dungeon.BespokeRoom
---@param passages rmg.Mask
---@return dungeon.Lock
local function create_room_lock(map, room, passages)
  local key_type = room.lock --[[@as string]]
  local door_type = get_door_type(key_type)
  if not (map.catalogue.objects[key_type] and map.catalogue.objects[door_type]) then
    local message = "the `lock` of room `%s` requires the objects `%s` and `%s` in a catalogue"
    error(message:format(room.name, key_type, door_type), 0)
  elseif #passages:only(room.doorsteps) < #room.doorsteps then
    error(("the doors of room `%s` are adjacent, so they cannot be locked"):format(room.name))
  end
  return { key = key_type, doors = room.doorsteps }
end

---@class dungeon.DoorOptions
---@field share number the fraction of doorways that get a door
---@field locks integer the maximum number of locks, not counting those of bespoke rooms

---Chooses the doors, locks and keys of the level's saved layout, and saves them in `map.data`.
---@param map rmg.Map
---@param options dungeon.DoorOptions
function doors.plan(map, options)
  local layout = Layout.of(map)
  local open = layout:get_open_cells()
  local passages = open:shaped("corridor") - layout.bespoke
  local doorways = passages & (layout.rooms | layout.bespoke):grow()
  local locks = options.locks > 0 and choose_locks(layout, passages, doorways, options.locks) or {}
  if #locks < options.locks then
    map:note(("level %d has %d of %d locks: it has no more choke points"):format(map.index, #locks, options.locks))
  end
  for _, room in ipairs(layout.placed) do
    if room.lock then
      locks[#locks + 1] = create_room_lock(map, room, passages)
    end
  end
  local unlocked = doorways:sample(options.share)
  for _, lock in ipairs(locks) do
    unlocked = unlocked - passages:only(lock.doors):grow()
  end
  -- A corridor of two cells gets one door, not two.
  unlocked = unlocked - unlocked:shift { 1, 0 } - unlocked:shift { 0, 1 }
  local key_area = open - passages - layout.bespoke - open:only { layout.up, layout.down }
  map.data["doors" .. map.index] = { plain = unlocked, locks = place_keys(layout, locks, key_area) }
end

---Returns what `doors.plan` saved for this level.
---@param map rmg.Map
---@return dungeon.Doors
local function get_plan(map)
  return map.data["doors" .. map.index] or error(("no stage has planned doors for level %d"):format(map.index), 2)
end

---Returns the locked doors and the keys on a level. Each is also recognized by its type, because an edit may have
---deleted its counterpart.
---@param map rmg.Map
---@return rmg.Object[] locked_doors
---@return rmg.Object[] keys
function doors.find_locks(map)
  local is_door_type = {}
  local is_key_type = {}
  for _, lock in ipairs(get_plan(map).locks) do
    is_door_type[get_door_type(lock.key)] = true
    is_key_type[lock.key] = true
  end
  local locked_doors = {}
  local keys = {}
  for _, object in ipairs(map:objects { level = map.index }) do
    if object.key or is_door_type[object.type] then
      locked_doors[#locked_doors + 1] = object
    elseif object.kind == "key" or is_key_type[object.type] then
      keys[#keys + 1] = object
    end
  end
  return locked_doors, keys
end

---Returns the cells that have a door, locked or not.
---@param map rmg.Map
---@return rmg.Mask
function doors.get_cells(map)
  local plan = get_plan(map)
  local cells = plan.plain
  for _, lock in ipairs(plan.locks) do
    cells = cells | (~cells):only(lock.doors)
  end
  return cells
end

---Puts the doors and keys on a level whose stamps are painted. A door's `rotation` is odd if its passage runs east to
---west.
---@param map rmg.Map
function doors.build(map)
  local layout = Layout.of(map)
  local plan = get_plan(map)
  local open = layout:get_open_cells()
  local radius = layout.scale // 2
  ---@param door_type string
  ---@param cell rmg.Cell
  ---@return rmg.Object
  local function put_door(door_type, cell)
    local _, rotation = open:shape(cell)
    return map:put(door_type, layout:tile(cell), { rotation = rotation })
  end
  for _, lock in ipairs(plan.locks) do
    local x, y = table.unpack(layout:tile(lock.cell))
    local tile = map:vacant():crop({ x - radius, y - radius }, { x + radius, y + radius }):nearest { x, y }
      or rmg.fail(("the stamp at tile (%d, %d) has no vacant tile for `%s`"):format(x, y, lock.key))
    local key = map:put(lock.key, tile --[[@as rmg.Cell]])
    for _, cell in ipairs(lock.doors) do
      put_door(get_door_type(lock.key), cell).key = key
    end
  end
  for _, cell in ipairs(plan.plain:cells()) do
    put_door("door", cell)
  end
end

return doors
