-- The square, the streets, and the paths from them to the doors.
local rmg = require "rmg"

local streets = {}

local SQUARE_RADIUS = 6
local DIRECTIONS = { { 1, 0 }, { 0, 1 }, { -1, 0 }, { 0, -1 } }
local BRIDGE_COST = 12
-- Two rows of houses fit between lanes that are this many cells apart.
local LANE_SPACING = 24

---Returns the cells of the square, the streets and the paths.
---@param map rmg.Map
---@return rmg.Mask
function streets.find_cells(map)
  return map:tiles("cobbles", "street", "footpath", "bridge")
end

---Paints `tile` on `cells`, or a bridge where they are water, and reserves them.
---@param map rmg.Map
---@param cells rmg.Mask
---@param tile string
local function paint_street(map, cells, tile)
  local bridges = cells & map:tiles("water", "bridge")
  map:paint(cells - streets.find_cells(map) - bridges, tile)
  map:paint(bridges, "bridge")
  map:reserve(cells)
end

---Returns the dry cell on the edge of the map in the approximate `direction` from `center`.
---@param map rmg.Map
---@param center rmg.Cell
---@param direction integer[]
---@return rmg.Cell
local function choose_exit(map, center, direction)
  local drift = rmg.between(-0.2, 0.2)
  local x = center.x + (direction[1] + direction[2] * drift) * map.width
  local y = center.y + (direction[2] + direction[1] * drift) * map.height
  local target = { rmg.round(rmg.clamp(x, 0, map.width - 1)), rmg.round(rmg.clamp(y, 0, map.height - 1)) }
  return assert((map.all:rim(1) - map:tiles("water"):grow(3)):nearest(target))
end

---Paints the square with its market, and a street from it to each edge of the map. The player starts on one of them.
---@param map rmg.Map
function streets.build_streets(map)
  local center = assert(map:tiles("grass"):shrink(SQUARE_RADIUS + 8):nearest(map.center))
  local half_size = { SQUARE_RADIUS, SQUARE_RADIUS - 1 }
  local square = map:rect(center - half_size, center + half_size) & map:disc(center, SQUARE_RADIUS + 1)
  map:paint(square, "cobbles")
  map.data.square = center

  local cost = (2.5 + 2 * map:noise { scale = 14, octaves = 2 }):with(map:tiles("water"):grow(1), BRIDGE_COST)
  local center_lines = map:mask()
  for index, direction in ipairs(rmg.shuffled(DIRECTIONS)) do
    local origin = center + { direction[1] * half_size[1], direction[2] * half_size[2] }
    local exit = choose_exit(map, center, direction)
    center_lines = center_lines | assert(map:road(origin, exit, { through = ~square, cost = cost:max(1) }))
    if index == 1 then
      map:add_start(exit)
    end
  end
  local widened = center_lines | center_lines:shift { 1, 0 }
  paint_street(map, widened | widened:shift { 0, 1 }, "street")

  local tileset = map:tileset("village")
  map:place_prefabs(tileset, "well", { on = square, prefer = 0 - map:distance(center) })
  map:place_prefabs(tileset, "stall", { on = square:shrink(1), count = 4, at_least = 0 })
end

---Paints `count` concentric lanes around the square, where the land is free.
---@param map rmg.Map
---@param count integer
function streets.add_lanes(map, count)
  local free = map:tiles("grass") - map:tiles("stone_wall", "water"):grow(3)
  local distance = map:distance(map.data.square) + 4 * map:noise { scale = 24, octaves = 1 }
  for ring = 1, count do
    local inside = distance:below(SQUARE_RADIUS + ring * LANE_SPACING)
    local lanes = (inside:grow(1, { square = true }) - inside) & free
    local network = streets.find_cells(map)
    paint_street(map, (lanes | network):flood(network), "footpath")
  end
end

---Paints a path of `tile` from each of `doorsteps` to the nearest street or path.
---@param map rmg.Map
---@param doorsteps rmg.Cell[]
---@param tile string
function streets.connect_doorsteps(map, doorsteps, tile)
  local network = streets.find_cells(map) & map:open()
  local outdoors = network | map:tiles("grass", "reeds") & map:open()
  local paths = map:mask()
  for _, doorstep in ipairs(doorsteps) do
    local path = map:road(doorstep, assert((network | paths):nearest(doorstep)), { through = outdoors })
    paths = paths | (path or rmg.fail(("no path leads from the door at %s to a street"):format(doorstep)))
  end
  paint_street(map, paths, tile)
end

---@type rmg.CheckFunction
function streets.check_doorsteps(map)
  local network = (streets.find_cells(map) & map:open()):flood(map.starts[1])
  for _, doorstep in ipairs(map.data.doorsteps) do
    if not network:has(doorstep) then
      return false, ("no street leads to the door at %s"):format(doorstep)
    end
  end
  return true, ("streets lead to all %d doors"):format(#map.data.doorsteps)
end

return streets
