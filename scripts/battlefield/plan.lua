-- Queries on the plan that the `layout` stage saved. Every later stage respects it, so each can be rerolled alone.
local geometry = require "battlefield.geometry"
local rmg = require "rmg"
local shapes = require "battlefield.shapes"

local plan = {}

---The minimum distance between obstacles, which lets a road pass between any two.
plan.OBSTACLE_GAP = 18
---The minimum distance from a road's centre line to an obstacle.
plan.ROAD_CLEARANCE = 6
---The length of the straight section of a road outside a gate or a river valley.
plan.APPROACH_LENGTH = 10
plan.MIN_BRIDGE_WIDTH = 8
---Roads within this distance of each other are connected.
plan.CONTACT_TOLERANCE = 0.35
---The side length of a map on which features have their full size.
plan.REFERENCE_SIZE = 650

---The battlefield's coordinate system. Its origin is the map's centre; u points to the enemy, and v to the right.
---@class battlefield.Frame
---@field rotation integer the direction of u, in degrees
---@field length integer the map's extent along u
---@field breadth integer the map's extent along v
---@field to_map fun(u: number, v: number): rmg.Point
---@field scale number the factor for feature sizes; 1 at `plan.REFERENCE_SIZE`

---@param map rmg.Map
---@param rotation? integer the layout's rotation by default
---@return battlefield.Frame
function plan.get_frame(map, rotation)
  rotation = rotation or map.data.field.rotation
  local length = map.width - 1
  local breadth = map.height - 1
  local to_map = geometry.create_transform({ length / 2, breadth / 2 }, rotation)
  if rotation % 180 ~= 0 then
    length, breadth = breadth, length
  end
  local scale = rmg.clamp(math.sqrt(map.width * map.height) / plan.REFERENCE_SIZE, 0.55, 1.15)
  return { rotation = rotation, length = length, breadth = breadth, to_map = to_map, scale = scale }
end

---Returns the cells that are at least `margin` from every edge of the map.
---@param map rmg.Map
---@param margin integer
---@return rmg.Mask
function plan.get_interior(map, margin)
  return map:rect({ margin, margin }, { map.width - 1 - margin, map.height - 1 - margin })
end

---Returns the index (1 to 4) of the first map edge within `max_distance` of `point`, or nil.
---@param map rmg.Map
---@param point rmg.Point
---@param max_distance number
---@return integer?
function plan.find_nearby_edge(map, point, max_distance)
  for edge, distance in ipairs { point[1], point[2], map.width - 1 - point[1], map.height - 1 - point[2] } do
    if distance <= max_distance then
      return edge
    end
  end
end

---Returns the cells where a feature is at least `gap` from its twin: player 1's half of a symmetric map, or all of
---any other map.
---@param map rmg.Map
---@param gap number
---@return rmg.Mask
function plan.get_primary_area(map, gap)
  if not map.turned then
    return map.all
  end
  local frame = plan.get_frame(map)
  local rear_edge = { at = frame.to_map(-frame.length / 2, 0), rotation = frame.rotation }
  return shapes.rasterize_box(map, rear_edge, (frame.length - gap) / 2, frame.breadth)
end

---@param map rmg.Map
---@return rmg.Mask
local function rasterize_valleys_and_coast(map)
  local valleys = shapes.rasterize_all(map, map.data.boundaries, function(_, boundary)
    return boundary.valley and map:line(boundary.points, 2 * boundary.valley) or map:mask()
  end)
  local coast = map.data.field.coast
  if not coast then
    return valleys
  end
  local frame = plan.get_frame(map)
  local coast_edge = { at = frame.to_map(0, coast.side * frame.breadth / 2), rotation = frame.rotation }
  return valleys | shapes.rasterize_box(map, coast_edge, frame.length, coast.depth):with_copies()
end

---Returns the cells that are reserved for rivers and the sea, for any seed of the `water` stage.
---@param map rmg.Map
---@return rmg.Mask
function plan.get_water_reserve(map)
  local cached = map.cache[plan.get_water_reserve]
  if not cached or cached.boundaries ~= map.data.boundaries then
    cached = { boundaries = map.data.boundaries, cells = rasterize_valleys_and_coast(map) }
    map.cache[plan.get_water_reserve] = cached
  end
  return cached.cells
end

---Returns the cells within `half_width` of a planned route or link.
---@param map rmg.Map
---@param half_width number
---@return rmg.Mask
function plan.get_road_corridors(map, half_width)
  local function rasterize_corridor(_, road)
    return map:line(road.points, 2 * half_width)
  end
  return shapes.rasterize_all(map, map.data.routes, rasterize_corridor)
    | shapes.rasterize_all(map, map.data.links or {}, rasterize_corridor)
end

---Returns the cells that a road's centre line may cross.
---@param map rmg.Map
---@param obstacles rmg.Mask
---@return rmg.Mask
function plan.get_routable_area(map, obstacles)
  return plan.get_interior(map, 1) - (obstacles | plan.get_water_reserve(map)):grow(plan.ROAD_CLEARANCE)
end

---Returns the point on `lines` that is nearest to `target`, and its distance; `target` and infinity without lines.
---@param map rmg.Map
---@param target rmg.Point
---@param lines { points: rmg.Line }[]
---@return rmg.Point, number distance
function plan.find_nearest_point(map, target, lines)
  local nearest = target
  local min_distance = math.huge
  for _, line in ipairs(lines) do
    local point = map:project(target, line.points).at
    local distance = geometry.get_distance(point, target)
    if distance < min_distance then
      nearest = point
      min_distance = distance
    end
  end
  return nearest, min_distance
end

---Returns the distance from `target` to the nearest of `lines`, or infinity if there is none.
---@param map rmg.Map
---@param target rmg.Point
---@param lines { points: rmg.Line }[]
---@return number
function plan.get_distance_to_lines(map, target, lines)
  local _, distance = plan.find_nearest_point(map, target, lines)
  return distance
end

---Returns a uniformly random vertex of `lines`, and the heading of its line there.
---@param lines { points: rmg.Line }[]
---@return rmg.Point, number degrees
function plan.pick_random_point(lines)
  local points = rmg.choose(lines, function(line)
    return #line.points
  end).points
  local index = math.random(#points)
  return points[index], geometry.get_heading(points, index)
end

return plan
