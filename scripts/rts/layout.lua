-- Plans the map as points and lines: the bases on a ring, the borders between their sectors, and the routes that must
-- stay passable. A route makes a ramp where it leaves a plateau, a pass in a ridge, and a ford in a river.
local rmg = require "rmg"

local layout = {}

-- Lengths are in cells.
layout.BASE_RADIUS = 19
local EXPANSION_RADIUS = 8
local APPROACH_LENGTH = 13
local MINE_OFFSET = 4
local MEANDER_STEP = 4
-- The game closes this margin outside the largest circle that fits the map.
local EDGE_MARGIN = 3.75
-- The minimum distance from a base to the borders of its sector.
local MIN_BORDER_DISTANCE = 30
local MIN_SEA_DISTANCE = 42

---The plan for one player, which the map's symmetry may copy for others.
---@class rts.Sector
---@field area rmg.Mask
---@field base rmg.Point
---@field facing number the direction of the front of the base, in radians
---@field contested_mines { type: string, at: rmg.Point }[]
---@field trail_ends rmg.Point[]

---Returns the radius of the playable circle, and that of the ring of bases.
---@param size integer
---@return number
---@return number
local function compute_radii(size)
  local radius = size / 2 - EDGE_MARGIN
  return radius, math.min(0.68 * radius, radius - layout.BASE_RADIUS - 4)
end

---Returns the number of copies, 1, 2 or 4, in the largest rotation that maps bases to bases and teams to teams.
---@param p table
---@return integer
local function count_rotations(p)
  local side_count = p.teams > 0 and p.teams or p.players
  return side_count % 4 == 0 and 4 or side_count % 2 == 0 and 2 or 1
end

---@param p table
---@return string?
function layout.choose_symmetry(p)
  if p.symmetry == "reflection" then
    return "mirror_left_right"
  elseif p.symmetry ~= "sectors" and count_rotations(p) > 1 then
    return "rotate" .. count_rotations(p)
  end
end

---@type rmg.Refusal
function layout.validate_request(p, width, height)
  if width ~= height then
    return ("the map must be square, not %d x %d"):format(width, height), "pass --size"
  elseif p.teams == 1 or p.teams > 0 and p.players % p.teams ~= 0 then
    local message = "%d players do not form %d opposing teams of equal size"
    return message:format(p.players, p.teams), "set `teams=0` for none"
  elseif p.symmetry == "reflection" and p.players % 2 == 1 or p.symmetry == "rotation" and count_rotations(p) == 1 then
    local message = "`symmetry=%s` needs an even number of %s"
    return message:format(p.symmetry, p.players % 2 == 1 and "players" or "teams"), "set `symmetry=sectors`"
  end
  local min_distance = p.borders == "sea" and MIN_SEA_DISTANCE or MIN_BORDER_DISTANCE
  local min_size = width
  while select(2, compute_radii(min_size)) * math.sin(math.pi / p.players) < min_distance do
    min_size = min_size + 1
  end
  if min_size > width then
    local message = "%d players with `borders=%s` need a size of at least %d, not %d"
    return message:format(p.players, p.borders, min_size, width)
  end
end

---Returns the point at `distance` from `origin` in the direction `angle`.
---@param origin rmg.Point
---@param angle number
---@param distance number
---@return rmg.Point
function layout.offset_point(origin, angle, distance)
  return { origin[1] + distance * math.cos(angle), origin[2] + distance * math.sin(angle) }
end

---Draws the random measures that all sectors share.
---@param map rmg.Map
---@param p table
---@return table
local function create_ring(map, p)
  local radius, base_distance = compute_radii(map.width)
  local ring = {
    center = { (map.width - 1) / 2, (map.height - 1) / 2 },
    radius = radius,
    base_distance = base_distance,
    center_radius = math.max(radius * rmg.between(0.16, 0.22), 2.6 * p.players + 4),
    sector_angle = 2 * math.pi / p.players,
    first_angle = p.symmetry == "reflection" and math.pi / 2 or rmg.between(0, 2 * math.pi),
    expansion_distance = math.min(radius * rmg.between(0.7, 0.8), radius - EXPANSION_RADIUS - 6),
    front_angle = rmg.between(-0.5, 0.5),
    side = rmg.choose { -1, 1 },
  }
  local pass_fraction = rmg.between(0.3, 0.5)
  ring.pass_distance = ring.center_radius + pass_fraction * (ring.expansion_distance - ring.center_radius)
  return ring
end

---Returns the point at `distance` from the centre on a border, moved `offset` cells clockwise. Player k is between the
---borders k - 1 and k.
---@param ring table
---@param border number
---@param distance number
---@param offset? number
---@return rmg.Point
local function locate_point(ring, border, distance, offset)
  local angle = ring.first_angle + border * ring.sector_angle
  return layout.offset_point(layout.offset_point(ring.center, angle, distance), angle + math.pi / 2, offset or 0)
end

---Returns a line along `border` that meanders between the centre, the pass, the expansion and the map's edge.
---@param ring table
---@param border integer
---@param amplitude number as a fraction of the distance between those points
---@return rmg.Point[]
local function create_border_line(ring, border, amplitude)
  local nodes = { 0, ring.pass_distance, ring.expansion_distance, 1.15 * ring.radius }
  local sign = rmg.choose { -1, 1 }
  local points = {}
  for index = 2, #nodes do
    local length = nodes[index] - nodes[index - 1]
    local max_offset = math.min(amplitude * length, 0.08 * nodes[index] * ring.sector_angle) * rmg.between(0.5, 1)
    sign = -sign
    for along = 0, length, MEANDER_STEP do
      local offset = sign * max_offset * math.sin(math.pi * along / length)
      table.insert(points, locate_point(ring, border, nodes[index - 1] + along, offset))
    end
  end
  return points
end

---Returns the clearing for the contested mines on `border`. It tapers along the border, like an island in a river.
---@param map rmg.Map
---@param ring table
---@param border integer
---@return rmg.Mask
local function outline_expansion(map, ring, border)
  local distance = ring.expansion_distance
  local half_length = math.min(2 * EXPANSION_RADIUS, 0.4 * (distance - ring.pass_distance))
  local tips = map:polygon {
    locate_point(ring, border, distance - half_length),
    locate_point(ring, border, distance, EXPANSION_RADIUS),
    locate_point(ring, border, distance + half_length),
    locate_point(ring, border, distance, -EXPANSION_RADIUS),
  }
  return tips | map:disc(locate_point(ring, border, distance), EXPANSION_RADIUS)
end

---Returns the sector of `player`, and its routes.
---@param map rmg.Map
---@param p table
---@param ring table
---@param player integer
---@return rts.Sector
---@return rmg.Mask
local function plan_sector(map, p, ring, player)
  local axis = player - 0.5
  local base = locate_point(ring, axis, ring.base_distance)
  local facing = ring.first_angle + axis * ring.sector_angle + math.pi + ring.front_angle
  local front = layout.offset_point(base, facing, layout.BASE_RADIUS + 8)
  local outline = { ring.center }
  for step = 0, 4 do
    table.insert(outline, locate_point(ring, player - 1 + step / 4, map.width))
  end
  ---@type rts.Sector
  local sector = { area = map:polygon(outline), base = base, facing = facing, contested_mines = {}, trail_ends = {} }
  local routes = map:line { base, front }
  if p.center ~= "lake" then
    local mine = locate_point(ring, axis, MINE_OFFSET / math.sin(ring.sector_angle / 2))
    table.insert(sector.contested_mines, { type = "metal_mine", at = mine })
    table.insert(sector.trail_ends, locate_point(ring, axis, ring.center_radius - 3))
    routes = routes | map:line { front, locate_point(ring, axis, ring.center_radius + APPROACH_LENGTH), ring.center }
  end
  for _, side in ipairs { -1, 1 } do
    local border = axis + side / 2
    local pass = locate_point(ring, border, ring.pass_distance)
    local expansion = locate_point(ring, border, ring.expansion_distance)
    local approach = locate_point(ring, border, ring.expansion_distance, -side * (EXPANSION_RADIUS + APPROACH_LENGTH))
    routes = routes | map:line { front, locate_point(ring, border, ring.pass_distance, -side * APPROACH_LENGTH), pass }
    -- A base has a second exit on one side only.
    routes = routes | map:line { expansion, approach, side == ring.side and base or nil }
    table.insert(sector.trail_ends, pass)
    table.insert(sector.contested_mines, {
      type = side == ring.side and "stone_mine" or "metal_mine",
      at = locate_point(ring, border, ring.expansion_distance, -side * MINE_OFFSET),
    })
  end
  table.insert(sector.trail_ends, locate_point(ring, axis + ring.side / 2, ring.expansion_distance, -ring.side * 7))
  return sector, routes
end

---Stores the plan in `map.data`.
---@type rmg.StageFunction
function layout.plan_layout(map, p)
  local ring = create_ring(map, p)
  local sectors = {}
  local masks = { routes = map:mask(), bases = map:mask(), expansions = map:mask(), borders = map:mask() }
  for player = 1, p.players // map.copies do
    local sector, routes = plan_sector(map, p, ring, player)
    sectors[player] = sector
    masks.routes = masks.routes | routes
    masks.bases = masks.bases | map:disc(sector.base, layout.BASE_RADIUS)
  end
  -- A rotation copies the first border onto the last. A reflection copies each of those two onto itself.
  local is_reflected = p.symmetry == "reflection"
  local team_size = p.teams > 0 and p.players // p.teams or 1
  for border = 0, is_reflected and #sectors or #sectors - 1 do
    masks.expansions = masks.expansions | outline_expansion(map, ring, border)
    if border % team_size == 0 then
      local is_on_axis = is_reflected and border % #sectors == 0
      masks.borders = masks.borders | map:line(create_border_line(ring, border, is_on_axis and 0.08 or 0.3), 1.5)
    end
  end
  for name, mask in pairs(masks) do
    map.data[name] = mask:with_copies()
  end
  map.data.playable = map:disc(ring.center, ring.radius)
  map.data.center = map:disc(ring.center, ring.center_radius)
  map.data.sectors = sectors
  map.data.base_points = {}
  for player = 1, p.players do
    map.data.base_points[player] = locate_point(ring, player - 0.5, ring.base_distance)
  end
end

---Returns the `fraction` of `cells` in each sector that has the highest `values`, so that every player gets as much.
---@param map rmg.Map
---@param values rmg.Field
---@param fraction number
---@param cells rmg.Mask
---@return rmg.Mask
function layout.select_in_sectors(map, values, fraction, cells)
  local selected = map:mask()
  for _, sector in ipairs(map.data.sectors) do
    selected = selected | values:highest(fraction, cells & sector.area)
  end
  return selected:with_copies()
end

return layout
