-- Converts hills and mountains to the entries of `terrain` in a Standard of Iron map.
local geometry = require "battlefield.geometry"
local plan = require "battlefield.plan"
local shapes = require "battlefield.shapes"

local soi_terrain = {}

---The game's noise moves an ellipse's rim outward by up to this factor.
local RIM_NOISE_FACTOR = 1.36
local SHRINK_FACTOR = 0.95
local MIN_ELLIPSE_SIZE = 10
---The fraction of a `flat` ellipse's radius inside which a fort's walls are on nearly level ground.
local LEVEL_FRACTION = 0.86
---The radius of the two ramps of each ellipse that replaces a section of a shaped hill.
local SECTION_RAMP_RADIUS = 1.5

---An ellipse whose ramps are in fractions of its width and depth, so that they follow when it shrinks.
---@class battlefield.Ellipse: battlefield.Feature
---@field ramps { forward: number, right: number, radius: number }[]

---Returns the coordinates of `point` in the frame that has its origin at `pose.at` and points to `pose.rotation`.
---@param pose battlefield.Feature
---@param point rmg.Point
---@return number forward, number right
local function to_local(pose, point)
  local rotate = geometry.create_transform({ 0, 0 }, -pose.rotation)
  return table.unpack(rotate(point[1] - pose.at[1], point[2] - pose.at[2]))
end

---@param hill battlefield.Feature a hill without a spine, or a mountain
---@return battlefield.Ellipse
local function convert_blob(hill)
  local ellipse = { at = hill.at, rotation = hill.rotation, width = hill.width, depth = hill.depth, ramps = {} }
  for index, ramp in ipairs(hill.entrances) do
    local forward, right = to_local(hill, ramp.at)
    ellipse.ramps[index] = { forward = forward / hill.width, right = right / hill.depth, radius = ramp.radius }
  end
  return ellipse
end

---Returns the ramps of the `ellipse` that replaces a section of `hill`: one in each half, on the side of the spine on
---which the nearest ramp of the hill is.
---@param map rmg.Map
---@param hill battlefield.Feature
---@param spine rmg.Line
---@param ellipse battlefield.Feature
---@return table[]
local function create_section_ramps(map, hill, spine, ellipse)
  local ramps = {}
  for index, forward in ipairs { -0.28, 0.28 } do
    local point = geometry.move_point(ellipse.at, ellipse.rotation, forward * ellipse.width)
    local nearest = hill.entrances[1]
    for _, ramp in ipairs(hill.entrances) do
      if geometry.get_distance(ramp.at, point) < geometry.get_distance(nearest.at, point) then
        nearest = ramp
      end
    end
    local segment = map:project(nearest.at, spine).segment
    local right_bearing = geometry.get_bearing(spine[segment], spine[segment + 1]) + 90
    local side = geometry.get_alignment(geometry.get_bearing(nearest.to, nearest.at), right_bearing) > 0 and 1 or -1
    ramps[index] = { forward = forward, right = 0.42 * side, radius = SECTION_RAMP_RADIUS }
  end
  return ramps
end

---Appends to `ellipses` one for each nearly straight section of `spine` from the vertex `first` to `last`.
---@param map rmg.Map
---@param hill battlefield.Feature
---@param spine rmg.Line
---@param first integer
---@param last integer
---@param ellipses battlefield.Ellipse[]
local function add_sections(map, hill, spine, first, last, ellipses)
  local chord = { points = { spine[first], spine[last] } }
  local deviation = 0
  for index = first + 1, last - 1 do
    deviation = math.max(deviation, plan.get_distance_to_lines(map, spine[index], { chord }))
  end
  local middle = (first + last) // 2
  if deviation > 0.7 * hill.thickness then
    add_sections(map, hill, spine, first, middle, ellipses)
    add_sections(map, hill, spine, middle, last, ellipses)
    return
  end
  local chord_center = geometry.interpolate_points(spine[first], spine[last], 0.5)
  local ellipse = {
    at = geometry.interpolate_points(chord_center, spine[middle], 0.6),
    rotation = geometry.get_bearing(spine[first], spine[last]),
    width = geometry.get_distance(spine[first], spine[last]) + hill.thickness,
    depth = hill.thickness + deviation / 2,
  }
  ellipse.ramps = create_section_ramps(map, hill, spine, ellipse)
  ellipses[#ellipses + 1] = ellipse
end

---Shrinks `ellipse` until the game's noise cannot move its rim onto `protected`. Returns whether it is large enough.
---@param map rmg.Map
---@param ellipse battlefield.Ellipse
---@param protected rmg.Mask
---@return boolean
local function fit_ellipse(map, ellipse, protected)
  local function can_reach(width, depth)
    local rim = {
      at = ellipse.at,
      rotation = ellipse.rotation,
      width = RIM_NOISE_FACTOR * width,
      depth = RIM_NOISE_FACTOR * depth,
    }
    return protected:meets(map:polygon(shapes.create_ellipse(rim)))
  end
  while math.min(ellipse.width, ellipse.depth) >= MIN_ELLIPSE_SIZE and can_reach(ellipse.width, ellipse.depth) do
    -- A long hill loses its ends before its thickness.
    local is_long = ellipse.width > 1.5 * ellipse.depth
    if not is_long or can_reach(0.75 * ellipse.width, ellipse.depth) then
      ellipse.depth = SHRINK_FACTOR * ellipse.depth
    end
    ellipse.width = SHRINK_FACTOR * ellipse.width
  end
  return math.min(ellipse.width, ellipse.depth) >= MIN_ELLIPSE_SIZE
end

---Returns the feature of `ellipse`, which is all or part of `hill`.
---@param hill battlefield.Feature
---@param ellipse battlefield.Ellipse
---@return battlefield.Feature
local function create_feature(hill, ellipse)
  local to_map = geometry.create_transform(ellipse.at, ellipse.rotation)
  local radius_factor = hill.thickness and 1 or math.min(ellipse.width / hill.width, ellipse.depth / hill.depth)
  local entrances = {}
  for index, ramp in ipairs(ellipse.ramps) do
    local at = to_map(ramp.forward * ellipse.width, ramp.right * ellipse.depth)
    entrances[index] = { at = at, radius = ramp.radius * radius_factor }
  end
  ellipse.type = hill.type
  ellipse.height = hill.height
  ellipse.authored = hill.authored
  ellipse.entrances = entrances
  return ellipse
end

---Returns the level plateau of a hilltop fort. The game's own crown is at most 42% of a hill's width.
---@param site battlefield.Site
---@param hill battlefield.Feature
---@return battlefield.Feature
local function create_plateau(site, hill)
  local diameter = 2 * math.sqrt((site.long + 1) ^ 2 + (site.wide + 1) ^ 2) / LEVEL_FRACTION
  return {
    type = "flat",
    at = site.at,
    rotation = 0,
    width = diameter,
    depth = diameter,
    height = 1.5 * hill.height,
    entrances = {},
  }
end

---Returns the map's hills as the ellipses that revision 4c0caf7 of the game supports, and the number that are omitted
---because they would cover a road, a settlement or a troop at any size.
---@param map rmg.Map
---@return battlefield.Feature[] features, integer omitted_count
function soi_terrain.approximate_hills(map)
  local occupied = shapes.get_cells(map, "roads", "bridges", "settlements")
    | map:mask(map:objects { kind = "structure" })
    | map:mask(map:objects { kind = "troop" })
  local result = {}
  local omitted_count = 0
  local plateaus = {}
  for _, hill in ipairs(map.data.hills) do
    local ellipses = {}
    if hill.thickness then
      local spine = shapes.create_spine(hill)
      add_sections(map, hill, spine, 1, #spine, ellipses)
    else
      ellipses[1] = convert_blob(hill)
    end
    local protected = occupied
    for _, site in ipairs(hill.pedestal and map.data.settlements or {}) do
      if geometry.get_distance(site.at, hill.at) < 1 then
        protected = occupied - shapes.rasterize_site(map, site):grow(1)
        plateaus[#plateaus + 1] = create_plateau(site, hill)
      end
    end
    for _, ellipse in ipairs(ellipses) do
      if fit_ellipse(map, ellipse, protected) then
        result[#result + 1] = create_feature(hill, ellipse)
      else
        omitted_count = omitted_count + 1
      end
    end
  end
  -- A plateau replaces the ground of the features before it.
  return table.move(plateaus, 1, #plateaus, #result + 1, result), omitted_count
end

return soi_terrain
